"""Tests, in Chromium, the briefing page's scrolling, double clicks, live updates and reply drafts."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from apps.operations.sign_in import sign_in_link
from tests.dashboard.test_browser import PHONE, hours_ago, press, signed_in
from tests.support.mail import NOW, invitation
from tests.support.scripted_model import answer

pytestmark = pytest.mark.slow


@pytest.fixture
def requests(inbox):
    for number in range(12):
        sender = f"Person {number} <p{number}@firm.example>"
        inbox.add(
            f"Form {number}", f"Could you send me form {number}?", sender=sender, at=hours_ago(number + 1)
        )


def act_on(card, *names):
    # On a phone, the first screen's cards show their menus once they are opened.
    if names and not card.get_by_text(names[0], exact=True).is_visible():
        card.locator("h3").click()
    for name in names:
        card.get_by_text(name, exact=True).click()


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE], ids=["wide", "phone"])
def test_a_scrolled_page_stays_put_and_a_double_click_acts_once(page, installation, inbox, requests, size):
    page.set_viewport_size(size)
    signed_in(page, installation, inbox)
    page.locator("#more-action > summary").click()
    titles = page.locator(".card h3")
    expect(titles).to_have_count(12)
    before, card = titles.all_inner_texts(), page.locator(".card").nth(4)
    for names in (
        ["Done"],
        *(["Snooze", name] for name in ("Tomorrow", "Next week")),
        *(["More", name] for name in ("FYI", "Noise", "Mute")),
    ):
        act_on(card, *names[:-1])
        card.evaluate("card => card.scrollIntoView({block: 'center'})")
        scrolled = page.evaluate("scrollY")
        act_on(card, names[-1])
        expect(page.locator(".action h3")).to_have_count(11)
        assert page.evaluate("scrollY") == scrolled > 0, names
        press(page, "Undo")
        expect(titles).to_have_text(before)
    for pause in (0, 250):
        page.wait_for_timeout(600)
        box = card.get_by_text("Done", exact=True).bounding_box()
        for _ in range(2):
            page.mouse.click(box["x"] + 5, box["y"] + 5)
            page.wait_for_timeout(pause)
        expect(titles).to_have_count(11)
        press(page, "Undo")
        expect(titles).to_have_text(before)
    act_on(card, "Snooze")
    card.get_by_label("Until").fill(f"{timezone.now() + timedelta(days=9):%Y-%m-%d}")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("Snoozed until")
    page.get_by_role("link", name="Done and snoozed").click()
    press(page, "Wake")
    expect(page.locator("main")).to_contain_text("nothing is snoozed")


def test_an_open_page_follows_a_run_and_says_when_the_sign_in_has_changed(page, installation, inbox):
    inbox.add("Lease", "Could you sign the lease?", at=hours_ago(2))
    signed_in(page, installation, inbox)
    inbox.add("Keys", "Could you return the keys?", sender="bo@firm.example", at=hours_ago(1))
    installation.run("triage")
    expect(page.locator("#action h3")).to_have_count(2)
    expect(page.locator("#action summary:has(.new) h3")).to_have_text("Keys")
    page.context.clear_cookies()
    page.get_by_role("button", name="Done").first.click()
    expect(page.locator("#toast")).to_contain_text("Your sign-in has changed")
    assert "403 from /act/" in page.complaints.pop()


def test_a_page_left_open_across_midnight_turns_the_day(live_server, triage, inbox, monkeypatch, request):
    inbox.add("Lease", "Could you sign the lease?")
    inbox.add("Planning", "For your calendar.", calendar=invitation(":20260313T150000Z"))
    clock = [NOW.replace(hour=23, minute=59)]
    monkeypatch.setattr(timezone, "now", lambda: clock[0])
    triage()
    link, page = sign_in_link(live_server.url), request.getfixturevalue("page")
    page.goto(link)
    for key in "js":
        page.keyboard.press(key)
    expect(page.locator("#action h3")).to_have_count(1)
    expect(page.locator("#agenda")).to_contain_text("Tomorrow 10:00")
    clock[0] += timedelta(minutes=2)
    expect(page.locator("#agenda")).to_contain_text("Today 10:00")
    expect(page.locator("#action h3")).to_have_count(2)


def test_the_assistant_drafts_a_reply_on_the_card(page, installation, inbox, request):
    inbox.add("Lease", "Could you sign the lease?", at=hours_ago(2))
    installation.run("triage", inbox.path)
    request.getfixturevalue("model").judge = lambda asked: answer(asked, {"text": "I <b>will</b> sign it."})
    page.goto(installation.serve()[1])
    for key in "jd":
        page.keyboard.press(key)
    expect(page.locator(".draft pre")).to_have_text("I <b>will</b> sign it.")
    link = page.get_by_role("link", name="Open it in your mail program").get_attribute("href")
    assert link.startswith("mailto:ana@firm.example?") and "sign%20it" in link
