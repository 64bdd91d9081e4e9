"""Reload and Back repeat nothing and lose nothing. These run without JavaScript, which the pages must not need."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.hands import confirm, follow, open_my_key, press, reload, shows
from tests.support.api import ask
from tests.support.service import environment, running

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def service():
    with running(requests_per_minute=100) as started:
        yield started


@pytest.fixture
def page(service, open_window):
    return open_window(service.url, refusals=[401], java_script_enabled=False)


def shown_key(page):
    return page.locator("#secret").inner_text()


def test_a_first_visit_that_tries_everything_keeps_its_key_and_ends_in_advice(service, page):
    page.goto("/get-a-key")
    page.get_by_label("I have read the terms").check()
    press(page, "Create my key")
    key = shown_key(page)
    reload(page)
    assert shown_key(page) == key
    for name, *program in (("curl", "sh"), ("python", sys.executable, "-I")):
        code = page.locator(f"#{name} pre").text_content()
        printed = subprocess.run([*program, "-c", code], env=environment(), capture_output=True, check=True).stdout
        assert json.loads(printed)["sessions_left"] == 1

    follow(page, "Try it here")
    press(page, "Ask for advice")
    reload(page)
    expect(page.locator("#answer")).to_contain_text("How did it go?")
    held = service.export(key)
    assert (len(held["sessions"]), held["handovers"]) == (3, [])
    for _ in range(2):
        page.go_back()
    assert shown_key(page) == key
    page.go_forward()
    follow(page, "Key and set-up")
    assert shown_key(page) == key
    assert not service.holds(key[14:])
    assert key[14:] not in f"{page.url} {page.context.storage_state()}"


def test_reloading_after_a_deletion_spares_newer_data(service, page):
    key = service.key()
    open_my_key(page, key)
    confirm(page, "Delete my data", "Delete everything")
    shows(page, "Your data was deleted")
    service.counsel(key)
    reload(page)
    shows(page, "Receipt")
    assert len(service.export(key)["sessions"]) == 1


def test_a_rotated_key_survives_reload_and_back_until_the_page_is_closed(service, page):
    open_my_key(page, service.key())
    confirm(page, "Rotate the key", "Rotate it")
    key = shown_key(page)
    reload(page)
    page.go_back()
    shows(page, "go forward to see the new one")
    page.go_forward()
    assert (shown_key(page), service.counsel(key).code) == (key, 200)
    follow(page, "Try it here")
    press(page, "Close")
    page.go_back()
    shows(page, "That page is closed")


def test_the_receipt_of_a_revocation_survives_a_reload(service, page):
    open_my_key(page, service.key())
    confirm(page, "Revoke the key", "Delete and revoke")
    shows(page, "The key is revoked")
    reload(page)
    shows(page, "Receipt")


def test_an_issued_key_survives_a_reload_and_is_the_only_one(service, page, sign_in):
    sign_in(page, service.log).goto("/portal/keys/new")
    page.get_by_label("Name").fill("echidna fleet")
    press(page, "Issue the key")
    key = shown_key(page)
    reload(page)
    assert shown_key(page) == key
    page.goto("/portal/keys")
    page.get_by_label("Search").fill(key)
    press(page, "Search")
    assert key[14:] not in page.url
    page.goto("/portal/keys?show=issued")
    expect(page.get_by_role("link", name="echidna fleet")).to_have_count(1)


def test_back_works_after_older(service, page):
    key = service.key()
    for number in range(11):
        service.counsel(key, ask(task_summary=f"Fix build {number}."))
    open_my_key(page, key)
    follow(page, "Older")
    shows(page, "Fix build 0.")
    page.go_back()
    shows(page, "Fix build 10.")


def test_accepting_terms_keeps_what_was_typed_and_enter_accepts_nothing(service, open_window):
    key, page = service.key(accept=False), open_window(service.url, refusals=[403])
    open_my_key(page, key)
    page.get_by_label("The command").fill("make bilby")
    page.keyboard.press("Enter")
    shows(page, "Advice starts once")
    assert not service.me(key)["terms_accepted"]
    page.get_by_label("The task").fill("Half a thought")
    press(page, "Accept these terms")
    shows(page, "You have accepted")
    expect(page.get_by_label("The task")).to_have_value("Half a thought")
    expect(page.get_by_label("The command")).to_have_value("make bilby")
