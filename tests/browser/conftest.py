import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.hands import type_password

OFFLINE = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "Install Chromium, so that `chromium` is on PATH."
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def open_window(browser):
    """Fails the test if a page logs an error, such as a breach of the content security policy, or leaves the site."""
    complaints, windows = [], []

    def window(url, refusals=(), **options):
        """`refusals` are the HTTP statuses that the test means to meet."""

        def note(line):
            if line.type == "error" and not any(f"status of {status}" in line.text for status in refusals):
                complaints.append(f"{page.url}: {line.text}")

        page = browser.new_context(base_url=url, **options).new_page()
        windows.append(page.context)
        page.on("console", note)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda request: request.url.startswith(url) or complaints.append(request.url))
        return page

    yield window
    for each in windows:
        each.close()
    assert complaints == []


@pytest.fixture
def sign_in():
    def by_keyboard(page, terminal):
        page.goto("/portal")
        type_password(page, terminal)
        expect(page.get_by_role("heading", level=1)).to_have_text("Dashboard")
        return page

    return by_keyboard
