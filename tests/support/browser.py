"""Starts Chromium, watches a page for errors, and checks its accessibility."""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser
        browser.close()


def watched_page(browser):
    """A page that notes each request, dialog and complaint, such as a breach of the security policy."""
    page = browser.new_page(timezone_id="America/Chicago")
    page.requested, page.complaints = [], []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on(
        "console",
        lambda message: (
            message.type == "verbose"
            or "status of 403" in message.text
            or page.complaints.append(message.text)
        ),
    )
    page.on("pageerror", page.complaints.append)
    page.on("dialog", lambda dialog: (page.complaints.append(dialog.message), dialog.dismiss()))
    return page


def serious_violations(page):
    page.evaluate(AXE_SCRIPT)
    found = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_timeout(200)  # the admin fades its colours
        for violation in page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")[
            "violations"
        ]:
            if violation["impact"] in ("serious", "critical"):
                found.append((page.url, scheme, violation["id"], violation["nodes"][0]["html"]))
    return found
