"""Tests the briefing's first screen, newsletters' headlines and the list of senders."""

from apps.core.models import Preferences
from tests.support.mail import BULK, ME, NOW, days_ago, invitation
from tests.support.scripted_model import answer

STORY = "<p>It took the council four years and three votes to agree on it, and the work is now finished.</p>"


def issue(*stories):
    return "".join(f'<h2><a href="{link}">{title}</a></h2>{STORY}' for title, link in stories)


def add_issue(inbox, name, html, **parts):
    footer = '<p><a href="https://list.example/leave">Unsubscribe from this newsletter</a></p>'
    sender = f"{name} <news@{name.lower()}.example>"
    inbox.add(f"{name} newsletter, issue 4", "", html=html + footer, sender=sender, headers=BULK, **parts)


def headlines(digest):
    return {
        each["sender"]: [(i["title"], i["link"]) for i in each["items"]] for each in digest["newsletters"]
    }


def test_headlines_keep_their_links_and_leave_out_adverts_repeats_and_unsafe_links(inbox, triage):
    bridge = ("The harbour bridge opens again", "https://town.example/bridge")
    rowing = ("A rowing club for the east side", "https://town.example/rowing")
    library = ("The library stays open late", "https://town.example/library")
    market = ("The market moves to the square", "https://town.example/market")
    advert = "<p>Sponsored</p>" + issue(("The mattress that everyone loves", "https://beds.example/"))
    odd = [
        ("iPhone sales fall in China", "https://a.example/1"),
        ("Bank sued over privacy", "https://a.example/2"),
    ]
    add_issue(inbox, "Wire", issue(*odd), at=days_ago(2))
    unsafe = issue(("One weird link to press", "javascript:alert(1)"))
    add_issue(inbox, "Courier", issue(bridge) + advert + issue(rowing) + unsafe)
    add_issue(inbox, "Herald", issue(library, bridge, market), at=days_ago(1))
    Preferences.load()
    Preferences.objects.update(interests="rowing")
    found = headlines(triage())
    assert [each for each in found["Courier"] if each[1]] == [rowing, bridge]
    assert found["Herald"] == [library, market]
    assert found["Wire"] == odd


def test_a_models_radar_card_gets_the_link_of_the_headline_that_it_retells(inbox, triage, model):
    stories = [("The harbour bridge opens again", "https://town.example/bridge")]
    add_issue(inbox, "Courier", issue(*stories, ("The library stays open late", "https://town.example/late")))
    Preferences.objects.update_or_create(pk=1, defaults={"interests": "harbour"})
    model.judges_with(bucket="noise", category="newsletter")

    def narrate(request):
        [shown] = (each for each in request.mail if "headlines" in each)
        card = {"title": "Town", "text": shown["headlines"][0], "cites": [shown["id"]]}
        return answer(request, {"headline": card, "stories": [], "people": [], "radar": [card]})

    model.narrate = narrate
    [card] = triage()["radar"]
    assert (card["is_narrated"], [tuple(each.values()) for each in card["links"]]) == (True, stories)


def test_the_morning_has_seven_requests_the_days_meetings_and_a_count_of_the_rest(
    inbox, triage, cli, monkeypatch
):
    for number in range(10):
        sender = f"Person {number} <p{number}@firm.example>"
        inbox.add(f"Form {number}", f"Could you send me form {number} by March 13?", sender=sender)
    inbox.add("Planning", "For your calendar.", calendar=invitation(":20260313T150000Z"))
    inbox.add("Later", "For your calendar.", calendar=invitation(":20260320T150000Z", uid="2", title="Later"))
    digest = triage()
    assert [card["today"] for card in digest["action"]] == [True] * 7 + [False] * 5
    assert all(card["why"] for card in digest["action"])
    whole = cli("triage", "--now", NOW.isoformat()).out
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    morning, full = (cli("triage", "--now", NOW.isoformat(), *flag).out for flag in ([], ["--full"]))
    assert ["Form 0" in text for text in (morning, full, whole)] == [False, True, True]
    assert "3 more are new or due by tomorrow." in morning
    assert "Tomorrow 10:00: Planning" in morning


def test_a_day_long_ago_is_given_with_its_year(inbox, cli):
    inbox.add("Old form", "Could you send me the form by March 10?", at=days_ago(368))
    inbox.add("Winter plan", "Could you review the plan?", sender="Bo <bo@firm.example>", at=days_ago(80))
    options = ("--me", ME, "--now", NOW.isoformat(), "--since", "2025-03-01")
    shown = " ".join(cli("triage", inbox.path, *options).out.split())
    assert "since Sat 1 Mar 2025:" in shown
    assert "overdue since Mon 10 Mar 2025 ·" in shown
    assert "Mon 22 Dec ·" in shown


def test_senders_are_counted_with_the_readers_answers_and_their_own_link(inbox, triage, cli):
    inbox.add("Plan", "Could you review the plan?", message_id="a@t", at=days_ago(2))
    inbox.add("Re: Plan", "It looks good.", sender=ME, to="ana@firm.example", replies_to="a@t")
    links = {"boots": "<https://boots.example/leave>, <mailto:x@y.example>", "evil": "<javascript:alert(1)>"}
    for name in ("boots", "boots", "boots", "evil", "evil"):
        headers = {"List-Unsubscribe": links[name]}
        inbox.add("Sale", "Everything is 30% off. Shop now.", sender=f"x@{name}.example", headers=headers)
    failed = {"Authentication-Results": "mx.example; spf=fail; dkim=fail; dmarc=fail"}
    forged = {**failed, "List-Unsubscribe": "<https://evil.example/leave>"}
    for headers in ({}, forged):
        inbox.add("Sale", "All is 30% off. Shop now.", sender="x@boots.example", headers=headers, at=NOW)
    triage()
    assert [tuple(row.values()) for row in cli("senders", "--format", "json").json] == [
        ("x@boots.example", 5, 0, "noise", "https://boots.example/leave"),
        ("x@evil.example", 2, 0, "noise", None),
        ("ana@firm.example", 1, 1, "action", None),
    ]
