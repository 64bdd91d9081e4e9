"""An operator with a phone: `person.py URL PASSWORD SECONDS` answers the first hand-over, and saves it as a playbook.

It answers that many seconds after the hand-over appears.
"""

import os
import shutil
import sys
import time

from playwright.sync_api import expect, sync_playwright

from tests.browser.conftest import OFFLINE
from tests.browser.hands import follow, press, shows

ANSWER = "Run `touch config.js`: the kumquat generator makes that file only in releases."


def answer(page, password, seconds):
    page.goto("/portal/hand-overs")
    page.get_by_label("Username").fill("operator")
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")
    give_up_at = time.monotonic() + 200
    while not page.get_by_role("link", name="Answer", exact=True).count():
        assert time.monotonic() < give_up_at, "no hand-over came"
        time.sleep(1)
        page.goto("/portal/hand-overs")
    time.sleep(seconds)
    page.get_by_role("link", name="Answer", exact=True).click()
    page.get_by_label("Your answer").fill(ANSWER)
    press(page, "Send the answer")
    follow(page, "Save as a house playbook")
    press(page, "Save")
    shows(page, "It applies from the next request")


if __name__ == "__main__":
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        # Chromium makes a socket in TMPDIR, and a scene's is too long a path for one.
        environment = os.environ | {"TMPDIR": "/tmp"}
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE, env=environment)
        phone = browser.new_context(base_url=sys.argv[1], viewport={"width": 360, "height": 640})
        phone.set_default_timeout(90_000)
        answer(phone.new_page(), sys.argv[2], float(sys.argv[3]))
