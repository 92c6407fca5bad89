"""Tests set-up, the card actions, Ask and accessibility in Chromium, against `nexo-mail serve`."""

import threading
from datetime import timedelta
from urllib.parse import urljoin

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.support.browser import serious_violations
from tests.support.dovecot import PASSWORD
from tests.support.mail import ME, ZONE, invitation, recent
from tests.support.scripted_model import Call, Failure, all_fyi, answer, verdict

pytestmark = pytest.mark.slow

MARKUP = '"><img src=/loaded onerror=alert(1)><script>alert(2)</script>'
PHONE = {"width": 390, "height": 800}
PAGES = [
    *("", "search/", "money/", "messages/1/", "messages/3/", "messages/1/payment/", "ask/", "login/"),
    *("search/?q=onerror", "senders/", "senders/review/", "done/"),
    *("runs/", "runs/1/", "runs/1/briefing/", "runs/2/", "status/"),
    *(
        "settings/",
        "settings/inboxes/1/",
        "settings/inboxes/1/remove/",
        "settings/schedule/",
        "settings/limits/",
    ),
    *("setup/model/", "setup/you/", "admin/skills/skill/2/history/", "admin/skills/skill/add/"),
    *("admin/", "admin/skills/skill/2/change/", "admin/triage/senderrule/add/"),
]


def hours_ago(hours):
    return timezone.now() - timedelta(hours=hours)


def signed_in(page, installation, inbox):
    installation.run("triage", inbox.path, "--me", ME)
    _, link = installation.serve()
    page.goto(link)
    return urljoin(link, "/")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_from_the_link_to_a_briefing_of_ones_own_mail(page, installation, dovecot):
    account = dovecot.account(recent("Lease", "Could you sign the lease?"))
    page.goto(installation.serve()[1])
    page.get_by_label("Your email address").fill("Someone@Gmail.com")
    press(page, "Next")
    expect(page.locator(".guide")).to_contain_text("app password")
    page.get_by_label("Your email address").fill(account.url.replace(account.user, "mistyped"))
    press(page, "Next")
    page.get_by_label("Your email address").fill(account.url)  # Next is not pressed again.
    page.get_by_label("Certificate file").fill(str(dovecot.ca_file))
    for password, said in (("wrong", "refused"), (PASSWORD, "It works")):
        page.get_by_label("Password", exact=True).fill(password)
        press(page, "Test the connection")
        expect(page.locator("#outcome")).to_contain_text(said)
    violations = serious_violations(page)
    press(page, "Add this inbox")
    page.get_by_role("link", name="Continue").click()
    page.get_by_text("Another server").click()
    page.get_by_label("Model", exact=True).fill("anthropic/some-model")
    expect(page.get_by_text("leaves this machine and goes to anthropic")).to_be_visible()
    violations += serious_violations(page)
    press(page, "Go on without a model")
    page.get_by_label("Interests").fill("rowing")
    page.get_by_label("At set times").check()
    page.get_by_label("Times", exact=True).fill("7am")
    violations += serious_violations(page)
    press(page, "Read my mail")
    expect(page.locator("#action h3")).to_have_text("Lease")
    assert violations == []
    schedule = "c = PeriodicTask.objects.get().crontab; print(c.hour, c.timezone)"
    assert installation.python(schedule) == "7 America/Chicago"


def test_set_up_and_settings_by_keyboard_alone_on_a_phone(page, installation, inbox, model, monkeypatch):
    monkeypatch.delenv("NEXO_MAIL_MODEL")
    inbox.add("Lease", "Could you sign the lease?", at=hours_ago(1))
    model.judge = lambda request: all_fyi(request) if request.mail else "OK"
    page.set_viewport_size(PHONE)
    page.goto(installation.serve()[1])

    def reach(target, *keys):
        """Tabs to it, and types there."""
        expect(target).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        for _ in range(60):
            if target.evaluate("node => node === document.activeElement"):
                return [page.keyboard.press(k) if k[0].isupper() else page.keyboard.type(k) for k in keys]
            page.keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {target}.")

    def use(role, name):
        reach(page.get_by_role(role, name=name).first, "Enter")

    reach(page.get_by_label("Your email address"), str(inbox.path), "Enter")
    use("button", "Add this inbox")
    use("link", "Continue")
    reach(page.get_by_text("Another server"), "Enter")
    reach(page.get_by_label("Model", exact=True), "openai/scripted", "Tab", model.url, "Enter")
    expect(page.locator(".standing")).to_contain_text("12 of 12 sample messages")
    use("link", "Go on with scripted")
    reach(page.get_by_label("Your addresses"), ME)
    use("button", "Read my mail")
    expect(page.get_by_role("heading", level=1)).to_contain_text("second look")

    use("link", "Settings")
    use("link", "Schedule")
    reach(page.get_by_label("Every so often"), "ArrowDown", "Tab", "6:30, 18:00", "Enter")
    expect(page.locator("main > .notice")).to_contain_text("at 06:30, 18:00 every day, America/Chicago time")
    use("link", "Models")
    model.judges_with(bucket="action")
    expect(page.locator(".standing")).to_contain_text("Judging 1 message again takes")
    violations = serious_violations(page)
    use("button", "Judge recent mail again")
    use("link", "Briefing")
    expect(page.locator("#action h3")).to_have_text("Lease")
    use("link", "Settings")
    use("link", "Change inbox")
    use("link", "Remove this inbox")
    use("button", "Remove it")
    expect(page.locator("main > .notice")).to_contain_text("Removed inbox.")
    assert violations == []


def test_an_old_tab_goes_on_working_after_a_new_link_and_says_so_after_a_new_sign_in(
    page, installation, inbox
):
    inbox.add("Lease", "Could you sign the lease?", at=hours_ago(1))
    signed_in(page, installation, inbox)
    link = installation.run("link").stdout.strip()
    page.request.get(link)  # It shares the page's cookies, as another tab does.
    press(page, "Done")
    expect(page.locator("#action h3")).to_have_count(0)
    page.context.clear_cookies()
    page.request.get(link)
    press(page, "Triage now")
    expect(page.get_by_role("heading", level=1)).to_contain_text("out of date")


def test_each_card_action_by_key_and_click_and_its_undo(page, installation, inbox):
    for number, subject in enumerate(["First", "Second", "Third"]):
        sender = f"{subject} Person <{subject.lower()}@firm.example>"
        inbox.add(subject, "Could you review the plan?", sender=sender, at=hours_ago(1 + number * 100))
    inbox.add("Café menü", "The roses are out, and all is well.", at=hours_ago(1))
    signed_in(page, installation, inbox)
    actions, keys = page.locator("#action h3"), page.keyboard

    def after(key, *titles):
        keys.press(key)
        expect(actions).to_have_text(list(titles))

    for key in "jjk":
        keys.press(key)
    keys.press("Enter")
    expect(page.locator(".card .why").first).to_contain_text("decided by built-in")
    expect(page.locator(".card .body").first).to_have_text("Could you review the plan?")
    for key in "es23m":
        after(key, "Second", "Third")
        after("u", "First", "Second", "Third")
    after("2", "Second", "Third")
    keys.press("a")
    expect(page.locator("#toast")).to_contain_text("Mail from first@firm.example always goes to FYI.")

    page.get_by_text("Close several").click()
    page.locator("#action .tick input").first.check()
    page.evaluate("refresh()")  # as when a reply arrives late
    press(page, "Close the ticked ones")
    expect(actions).to_have_text(["Third"])
    press(page, "Undo")
    expect(actions).to_have_text(["Second", "Third"])
    page.get_by_text("Close several").click()
    press(page, "Close them all")
    expect(actions).to_have_text(["Second"])
    press(page, "Caught up")
    expect(page.locator("h3")).to_have_text(["Second"])
    installation.run("triage")
    page.reload()
    expect(page.locator("h3")).to_have_text(["Second"])
    page.locator("#fold-fyi > summary").click()
    page.locator("#more-fyi summary").click()
    expect(page.locator("#more-fyi")).to_contain_text("First")

    keys.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Snooze")
    keys.press("Escape")
    keys.press("/")
    expect(page.get_by_label("Words")).to_be_focused()
    keys.type("CAFE menu\n")
    expect(page.locator(".result .title")).to_have_text(["Café menü"])


def test_every_page_is_accessible_and_markup_in_mail_runs_and_loads_nothing(
    page, installation, inbox, tmp_path
):
    person = {
        "sender": f'"{MARKUP[1:]}" <a@firm.example>',
        "to": f'"{MARKUP[1:]}" <{ME}>',
        "at": hours_ago(1),
    }
    headers = dict.fromkeys(["Reply-To", "Cc", "Sender", "References", "List-Id", "List-Unsubscribe"], MARKUP)
    soon = f":{timezone.now().astimezone(ZONE) + timedelta(days=3):%Y%m%dT%H%M%S}"
    inbox.add(MARKUP, f"Could you pay {MARKUP}? Amount due: $40.00", **person)
    inbox.add(
        MARKUP + "2", MARKUP, calendar=invitation(soon, title=MARKUP), html=f"<p>Hello {MARKUP}", **person
    )
    inbox.add(
        MARKUP + "3",
        f"Your receipt. You were charged $9.00 {MARKUP}",
        headers=headers,
        message_id=MARKUP,
        files={MARKUP: ("application/pdf", b"damaged")},
        **person,
    )
    inbox.add(
        MARKUP,
        f"Could you send {MARKUP}? I'll call you tomorrow.",
        sender=ME,
        to="b@x.example",
        at=hours_ago(1),
    )
    home = signed_in(page, installation, inbox)
    installation.run("ask", MARKUP)
    violations = []
    page.set_viewport_size(PHONE)
    for path in PAGES:
        assert page.goto(home + path).ok
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        page.wait_for_load_state("networkidle")
        assert page.locator("main img[src='/loaded'], main script:not([src])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        violations += serious_violations(page)
    page.get_by_label("Which is").fill("a@firm.example")
    page.get_by_label("Always FYI").check()
    press(page, "Show what it would move")
    expect(page.locator("#preview")).to_contain_text(MARKUP)
    assert all(url.startswith(home) and "loaded" not in url for url in page.requested)

    (file := tmp_path / "dashboard.html").write_text(installation.run("files", 1, "dashboard.html").stdout)
    page.requested.clear()
    page.goto(file.as_uri())
    expect(page.locator("body")).to_contain_text(MARKUP)
    assert (page.requested, violations + serious_violations(page)) == ([file.as_uri()], [])


def test_asking_and_approving_by_keyboard_alone(page, installation, inbox, request):
    inbox.add("Receipts", "Could you send the receipts?", at=hours_ago(1))
    installation.run("triage", inbox.path)
    turns = [
        Call("briefing"),
        Call("add_sender_rule", {"match": "domain", "pattern": "firm.example", "effect": "fyi"}),
        Call("answer", {"text": "It is <b>done</b>.", "cites": [1], "draft": {"id": 1, "text": "Soon."}}),
    ]
    request.getfixturevalue("model").judge = lambda asked: turns[len(asked.tool_results)]
    page.goto(installation.serve()[1])

    def tab_to(name):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == name:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach {name}.")

    tab_to("Ask")
    expect(page.get_by_label("Your question")).to_be_focused()
    page.keyboard.type("Treat the firm as FYI\n")
    expect(page.locator("#run-state pre")).to_contain_text("Receipts: action → fyi")
    expect(page.locator("#events")).to_contain_text("run.suspended")
    violations = serious_violations(page)
    tab_to("Approve")
    expect(page.locator(".answer")).to_contain_text("It is <b>done</b>.")
    expect(page.locator("#events")).to_contain_text("run.done")
    violations += serious_violations(page)
    tab_to("Receipts")
    expect(page.locator(".why")).to_contain_text("Your rule for the domain firm.example.")
    assert violations == []


def test_an_editor_changes_a_rule_but_sees_no_mail(page, installation, inbox):
    inbox.add("Private matter", "Could you sign it?", at=hours_ago(1))
    home = signed_in(page, installation, inbox)
    installation.python(
        "from django.contrib.auth.models import *;"
        "User.objects.create_user('sam', password='a long one').groups.add(Group.objects.get(name='Editors'))"
    )
    press(page, "Sign out")
    page.get_by_text("Use a password").click()
    page.get_by_label("Name").fill("sam")
    page.get_by_label("Password").fill("a long one")
    press(page, "Sign in")
    expect(page.locator("#content-main tbody th")).to_have_text(["Sections", "Skills", "Sender rules"])
    page.goto(home + "admin/triage/senderrule/add/")
    expect(page.get_by_role("button", name="Show what it would move")).to_have_count(0)
    page.get_by_label("Which is").fill("ana@firm.example")
    press(page, "Save")
    expect(page.locator(".messagelist")).to_contain_text("added successfully")
    assert {page.goto(home + path).status for path in ("", "runs/1/", "search/", "messages/1/")} == {403}


def test_sign_in_triage_watch_the_events_and_read_the_briefing(page, installation, model, inbox):
    subject = "Lease <img src=x onerror=alert(1)>"
    inbox.add(subject, "Could you sign it?", at=timezone.now() - timedelta(hours=1))
    installation.run("source", "add", inbox.path)
    may_answer = threading.Event()

    def judge(request):
        may_answer.wait(120)
        return answer(
            request, {"verdicts": [verdict(request.mail[0], bucket="action", summary="Sign the lease.")]}
        )

    model.judge = judge
    _, link = installation.serve()
    home, requested = urljoin(link, "/"), page.requested

    page.goto(home)
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    page.goto(link)
    page.get_by_role("button", name="Triage now").click()

    events = page.locator("#events")
    expect(events).to_contain_text("Asking openai/scripted.")
    page.reload()
    expect(page.locator(".lane .tag")).to_have_text("judging")
    page.evaluate("window.sameDocument = true")
    expect(events).not_to_contain_text("the model judged")
    model.narrate, narrate = lambda request: Failure(500, "Down."), model.narrate
    may_answer.set()
    expect(page.locator("#run-state .tag").first).to_have_text("suspended")
    expect(page.locator(".lane")).to_contain_text("1 fetched · 1 judged · 1 call · 1000 tokens")
    assert page.evaluate("window.sameDocument")
    model.narrate = narrate
    press(page, "Resume")
    expect(events).to_contain_text("Run 1 is done.")
    shown = [int(item.get_attribute("data-seq")) for item in events.locator("li").all()]
    assert shown == [event["seq"] for event in installation.json("logs", 1)]

    asked = len(requested)
    page.wait_for_timeout(2000)
    assert len(requested) == asked

    page.get_by_role("link", name="Read the briefing").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("1 thing needs you: See to")
    expect(page.locator("#action h3")).to_have_text(subject)
    expect(page.locator("#action")).to_contain_text("Sign the lease.")
    page.get_by_role("link", name="Runs").click()
    expect(page.locator("tbody tr")).to_contain_text("done")
    assert all(url.startswith(home) for url in requested)

    page.goto(home + "admin/skills/skill/2/change/")
    page.get_by_label("Instructions").fill("Leases are noise.")
    model.judges_with(bucket="noise")
    press(page, "Try it on ten recent messages")
    expect(page.locator("#preview tbody tr")).to_contain_text(f"{subject}action, worknoise, work")
    assert "Leases are noise." in model.requests[-1].body["messages"][0]["content"]
    assert "edited" not in installation.run("skill", "list").stdout
