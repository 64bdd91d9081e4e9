"""What a person does in a window."""

import re
from pathlib import Path

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def confirm(page, fold, button):
    page.get_by_text(fold, exact=True).click()
    press(page, button)


def shows(page, text):
    expect(page.get_by_role("main")).to_contain_text(text)


def open_my_key(page, key):
    page.goto("/my-key")
    page.get_by_label("Your key").fill(key)
    press(page, "Open")
    shows(page, "Sessions today")


def reload(page):
    """Fails if the browser would have to ask whether to send a form again."""
    assert page.reload().request.method == "GET"


def password_from(output):
    file = re.search(r"Password file: +(.+)", output)
    return Path(file[1]).read_text().strip() if file else re.search(r"Password: +(\S+)", output)[1]


def type_password(page, terminal):
    page.get_by_label("Username").press_sequentially("operator")
    page.keyboard.press("Tab")
    page.keyboard.type(password_from(terminal))
    page.keyboard.press("Enter")
