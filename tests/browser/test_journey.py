"""A developer and an operator, each in a window of their own, on a service that has just started."""

import pytest
from playwright.sync_api import expect

from tests.browser.hands import follow, open_my_key, press, shows
from tests.support.servers import eventually
from tests.support.service import running

pytestmark = pytest.mark.browser

TASK = "Sign the release <script>alert(1)</script> {{7*7}}"
ADVICE = "Use the staging signer."


def get_a_key(developer):
    developer.goto("/")
    follow(developer, "Get a key")
    developer.get_by_label("Name").fill("wombat")
    developer.get_by_label("I have read the terms").check()
    press(developer, "Create my key")
    developer.get_by_role("button", name="Copy").first.click()
    expect(developer.get_by_role("button", name="Copied")).to_be_visible()
    return developer.evaluate("navigator.clipboard.readText()")


def ask_for_advice(developer):
    developer.get_by_label("The task").fill(TASK)
    developer.get_by_label("The command").fill("release sign /home/quokka/app")
    developer.get_by_label("What it gave").fill("signer: the wicket is shut")
    press(developer, "Ask for advice")
    expect(developer.locator("#answer")).to_contain_text("How did it go?")


def review_the_session(operator):
    follow(operator, "Review queue")
    follow(operator, "Start reviewing")
    shows(operator, TASK)
    shows(operator, "/home/[user]/app")
    assert "wombat" not in operator.content()
    operator.get_by_label("Too general").check()
    operator.get_by_label("Note").fill("It needs our own advice.")
    press(operator, "Save and next")
    shows(operator, "Nothing is waiting")


def write_a_playbook(operator):
    follow(operator, "Dashboard")
    follow(operator, "Write a playbook")
    operator.get_by_label("Phrases").fill("wicket is shut")
    press(operator, "Preview what these would catch")
    shows(operator, "1 of the latest 1")
    operator.get_by_label("Title").fill("The signer's wicket")
    operator.get_by_label("What is going on").fill("The signer closes at night.")
    operator.get_by_label("Plan", exact=True).fill(ADVICE)
    press(operator, "Save")
    shows(operator, "It applies from the next request")


def publish_terms(operator):
    follow(operator, "Terms")
    follow(operator, "Draft new terms")
    operator.get_by_label("Version").fill("second")
    operator.get_by_label("Summary").fill("Advice only, as before.")
    press(operator, "Save and preview")
    shows(operator, "1 key must accept again")
    press(operator, "Continue")
    press(operator, "Publish second")
    shows(operator, "Version second is published")


def request_a_deletion(developer):
    follow(developer, "Request a deletion")
    developer.get_by_label("An agent's name").check()
    developer.get_by_label("The id, key start").fill("Wombat")
    developer.get_by_label("How can we reach you").fill("wombat@example.com")
    press(developer, "Send the request")
    shows(developer, "waiting for an operator")
    return developer.locator("#reference").inner_text()


def approve_the_deletion(operator, reference):
    follow(operator, "Deletion requests")
    follow(operator, reference)
    shows(operator, "2 sessions")
    operator.get_by_label("How was ownership checked").fill("They knew what was asked.")
    press(operator, "Approve and erase")
    shows(operator, "Approved.")


def test_from_a_new_key_to_a_finished_deletion(open_window, sign_in):
    with running() as service:
        developer = open_window(service.url, permissions=["clipboard-read", "clipboard-write"])
        operator = sign_in(open_window(service.url), service.log)
        key = get_a_key(developer)
        open_my_key(developer, key)
        ask_for_advice(developer)
        assert key not in f"{developer.url} {developer.context.storage_state()}"

        service.report(key, service.export(key)["sessions"][0]["session_id"], "still_stuck")
        review_the_session(operator)
        write_a_playbook(operator)
        ask_for_advice(developer)
        expect(developer.locator("#answer")).to_contain_text(ADVICE)

        publish_terms(operator)
        assert service.counsel(key).verdict == (403, "terms_required")
        open_my_key(developer, key)
        press(developer, "Accept these terms")
        shows(developer, "You have accepted version second")
        assert service.me(key)["terms_accepted"]

        approve_the_deletion(operator, request_a_deletion(developer))
        eventually(lambda: "Receipt" in developer.reload().text())
        shows(developer, "Sessions2")
        assert not any(map(service.holds, ("wombat", "Wombat", "quokka")))
