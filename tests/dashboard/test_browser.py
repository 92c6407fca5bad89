"""Chromium against `nexo-mail serve`."""

import shutil
import threading
from datetime import timedelta
from urllib.parse import urljoin

import pytest
from django.utils import timezone
from playwright.sync_api import expect, sync_playwright

from tests.support.scripted_model import answer, verdict

expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser.new_page()
        browser.close()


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
    home, requested, errors = urljoin(link, "/"), [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: errors.append(message.text))

    page.goto(home)
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    page.goto(link)
    page.get_by_role("button", name="Triage now").click()

    events = page.locator("#events")
    expect(events).to_contain_text("Asking openai/scripted.")
    page.evaluate("window.sameDocument = true")
    expect(events).not_to_contain_text("the model judged")
    may_answer.set()
    expect(events).to_contain_text("Run 1 is done.")
    expect(page.locator("#run-state .tag")).to_have_text("done")
    assert page.evaluate("window.sameDocument")
    shown = [int(item.get_attribute("data-seq")) for item in events.locator("li").all()]
    assert shown == [event["seq"] for event in installation.json("logs", 1)]

    asked = len(requested)
    page.wait_for_timeout(2000)
    assert len(requested) == asked

    page.get_by_role("link", name="Read the briefing").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("1 thing needs you: Here is your morning.")
    expect(page.locator("#action h3")).to_have_text(subject)
    expect(page.locator("#action")).to_contain_text("Sign the lease.")
    page.get_by_role("link", name="Runs").click()
    expect(page.locator("tbody tr")).to_contain_text("done")
    assert errors == []
    assert all(url.startswith(home) for url in requested)
