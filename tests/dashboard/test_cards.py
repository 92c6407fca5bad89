"""Tests a card's links and buttons, and the pages they lead to: threads, folds, search and senders."""

from datetime import datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import icalendar
import pytest
from selectolax.lexbor import LexborHTMLParser

from apps.mail.models import Message
from apps.runs import inline
from apps.runs.models import Run
from apps.triage.models import SenderRule
from tests.support.mail import BULK, ME, ZONE, ago, invitation

pytestmark = pytest.mark.slow


@pytest.fixture
def nodes(reader, cli, inbox):
    """Triages, then gives what a selector finds on a page."""

    def found(selector, path="/", *options):
        cli("triage", inbox.path, "--me", ME, *options)
        return LexborHTMLParser(reader.get(path).text).css(selector)

    return found


@pytest.fixture
def texts(nodes):
    return lambda *arguments: [" ".join(node.text().split()) for node in nodes(*arguments)]


def pk(subject):
    return Message.objects.get(subject=subject).pk


def test_reply_and_nudge_are_addressed_and_threaded(nodes, inbox):
    inbox.add("Lease & keys?bcc=x@y.example", "Could you sign the lease?", message_id="a@t", at=ago())
    inbox.add("Mine", "Could you send it?", sender=ME, to="bo@firm.example", message_id="m@t", at=ago(days=4))
    links = {node.text(): urlsplit(node.attributes["href"]) for node in nodes("a[data-key=r]")}
    assert {name: link.path for name, link in links.items()} == {
        "Reply": "ana@firm.example",
        "Nudge": "bo@firm.example",
    }
    reply = {name.lower(): value for name, [value] in parse_qs(links["Reply"].query).items()}
    assert (reply["subject"], reply["in-reply-to"]) == ("Re: Lease & keys?bcc=x@y.example", "<a@t>")
    assert "bcc" not in reply


def test_a_bill_offers_its_link_and_suspicious_mail_offers_none(nodes, texts, reader, inbox):
    links = (
        '<a href="javascript:alert(1)">Pay now</a> <a href="https://pay.water.example/7">Pay your bill</a>'
    )
    inbox.add("Bill", "", html=f"<p>Amount due: $40.00.</p>{links}", sender="b@water.example", at=ago())
    locked = "Your account is locked. Verify your account now. https://evil.example/verify"
    inbox.add("Locked", locked, sender="PayPal Security <pp@gmail.com>", at=ago())
    assert texts("a[data-key=o]") == ["Pay your bill pay.water.example"]
    for path in ("/", f"/messages/{pk('Bill')}/", f"/messages/{pk('Locked')}/"):
        assert not nodes("a[href*='evil.example'], a[href^=javascript]", path)
    assert texts("#suspicious h3") == ["Locked"]
    reader.post("/act/", {"do": "done", "ids": pk("Locked")})
    assert texts("#suspicious h3") == []


def test_a_meeting_is_shown_in_the_readers_zone_and_downloads(texts, reader, inbox):
    start = (datetime.now(ZONE) + timedelta(days=3)).replace(hour=10, minute=0, second=0, microsecond=0)
    there = start.astimezone(type(ZONE)("Europe/Berlin"))
    inbox.add("Plan", "Join.", calendar=invitation(f";TZID=Europe/Berlin:{there:%Y%m%dT%H%M%S}"), at=ago())
    texts("h1")
    assert "10:00" in texts(".why", f"/messages/{pk('Plan')}/")[0]
    [event] = icalendar.Calendar.from_ical(reader.get(f"/messages/{pk('Plan')}/meeting.ics").content).events
    assert (event["summary"], event.start) == ("Planning", start)


def test_every_deadline_is_in_coming_up(texts, inbox):
    for number in range(7):
        due = datetime.now(ZONE) + timedelta(days=10 + number)
        asked = f"Could you please send me the signed form by {due:%B} {due.day}?"
        inbox.add(f"Form {number}", asked, sender=f"p{number}@firm.example", at=ago())
    assert all(f"Form {number}" in texts("#fold-schedule")[0] for number in range(7))


def test_a_long_thread_leads_to_its_earlier_messages_and_old_dates_have_a_year(texts, inbox):
    inbox.add("Talk", "It begins.", message_id="0@t", at=(first := ago(days=390)))
    for number in range(1, 35):
        parts = {"message_id": f"{number}@t", "replies_to": f"{number - 1}@t", "at": ago(hours=40 - number)}
        inbox.add("Re: Talk", f"Part {number}.", **parts)
    texts("h1", "/", "--since", f"{ago(days=395):%Y-%m-%d}")
    path = f"/messages/{Message.objects.get(message_id='34@t').pk}/"
    assert texts("a[href$='all=1']", path) == ["5 earlier messages not shown"]
    whole = texts(".message > summary", path + "?all=1")
    assert (len(whole), str(first.year) in whole[0]) == (35, True)


def test_what_is_done_or_snoozed_is_listed_and_comes_back(texts, reader, inbox):
    inbox.add("Lease", "Could you sign the lease?", at=ago())
    inbox.add("Slides", "I'll send you the slides by Friday.", sender=ME, to="bo@firm.example", at=ago())
    inbox.add("Contract", "Could you send me the contract?", sender=ME, to="cy@firm.example", at=ago(days=4))
    before = texts(".card h3")
    cards = {"Lease": "received", "Slides": "promised", "Contract": "waiting"}
    until = f"{ago(days=-20):%Y-%m-%d}"
    for subject, do in zip(cards, ("done", "snooze-week", "snooze-until"), strict=True):
        reader.post("/act/", {"do": do, "ids": pk(subject), "loop": cards[subject], "until": until})
    assert (texts(".card h3"), texts("#done a", "/done/")) == ([], ["Lease"])
    assert sorted(texts("#snoozed a")) == sorted(texts("#snoozed a", "/done/")) == ["Contract", "Slides"]
    for subject, do in zip(cards, ("open", "wake", "wake"), strict=True):
        reader.post("/act/", {"do": do, "ids": pk(subject), "loop": cards[subject]})
    assert texts(".card h3") == before != []
    refused = reader.post("/act/", {"do": "snooze-until", "ids": pk("Lease"), "until": "2020-01-01"})
    assert "a day after today" in refused.text


def test_a_fold_counts_what_is_new_in_it(texts, reader, inbox):
    due = datetime.now(ZONE) + timedelta(days=1)
    for number in range(12):
        asked = f"Could you send me form {number} by {due:%B} {due.day}?"
        inbox.add(f"Form {number}", asked, sender=f"p{number}@firm.example", at=ago(hours=3))
    texts("h1")
    reader.post("/act/", {"do": "caught-up", "newest": Message.objects.latest("pk").pk})
    assert texts("#news") == ["Nothing new since you last caught up."]
    inbox.add("Keys", "Could you return the keys?", at=ago())
    assert texts("#news") == ["1 new: 1 needs you."]
    assert texts("#more-action > summary") == ["More that need you 6 1 new"]
    assert texts("#beyond-today") == ["6 more are new or due by tomorrow."]


def test_search_marks_what_matched_and_reads_further_back(texts, reader, inbox):
    inbox.add("Ancient <b>history</b>", "Just some news.", at=ago(days=120))
    assert texts(".result", "/search/?q=ancient") == []
    assert "Mail was read back to" in texts("#read-back", "/search/?q=ancient")[0]
    reader.post("/search/more/", {"since": f"{ago(days=130):%Y-%m-%d}"})
    assert inline.drive(Run.objects.first()).status == "done"
    assert texts(".result .title", "/search/?q=ancient") == ["Ancient <b>history</b>"]
    assert texts(".title mark", "/search/?q=ancient") == ["Ancient"]


def test_the_review_is_offered_once_and_makes_rules(nodes, texts, reader, inbox):
    inbox.add("Plan", "Could you review the plan?", message_id="a@t", at=ago(hours=5))
    inbox.add("Re: Plan", "It looks good.", sender=ME, to="ana@firm.example", replies_to="a@t", at=ago())
    for subject in ("Sale", "Last day"):
        inbox.add(subject, "All is 30% off. Shop now.", sender="x@boots.example", headers=BULK, at=ago())
    assert nodes("a[href='/senders/review/']")
    assert "1 message that you went on to answer" in texts("#trust", "/senders/review/")[0]
    boxes = nodes("[type=checkbox]", "/senders/review/")
    reader.post("/senders/review/", {box.attributes["name"]: box.attributes["value"] for box in boxes})
    rules = SenderRule.objects.values_list("pattern", "effect")
    assert dict(rules) == {"ana@firm.example": "surface", "x@boots.example": "mute"}
    assert not nodes("a[href='/senders/review/']")
    reader.post("/act/", {"do": "senders-none", "ids": [pk("Plan"), pk("Sale")]})
    assert not rules.all()
