"""What staff type outlives another window's save and the end of a sign-in."""

import pytest
from playwright.sync_api import expect

from tests.browser.hands import follow, press, shows, type_password
from tests.support.api import ask
from tests.support.service import running

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def service():
    with running(requests_per_minute=100) as started:
        yield started


@pytest.fixture
def page(service, open_window, sign_in):
    return sign_in(open_window(service.url, refusals=[403]), service.log)


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def start_draft(page, version):
    page.goto("/portal/terms/new")
    page.get_by_label("Version").fill(version)
    page.get_by_label("Summary").fill(f"The summary of {version}.")


def open_episode(service, page, task):
    key = service.key()
    for _ in range(2):
        service.counsel(key, ask(episode_id="one", task_summary=task))
    page.goto(f"/portal/sessions?q={task.split()[-1]}&outcome=none")
    follow(page, task)
    shows(page, "Review session 2")


def test_two_reviewers_and_two_reviews(service, page):
    open_episode(service, page, "Fix the bilby")
    other = second_tab(page)
    other.get_by_label("Wrong").first.check()
    other.get_by_label("Note").first.fill("The first note")
    press(other, "Save")
    shows(other, "is saved")

    page.get_by_label("Helpful").first.check()
    page.get_by_label("Note").first.fill("The second note")
    page.get_by_label("Note").last.fill("On the follow-up")
    press(page, "Save")
    shows(page, "The first note")
    expect(page.get_by_label("Note").first).to_have_value("The second note")
    expect(page.get_by_label("Note").last).to_have_value("On the follow-up")
    page.get_by_label("Unsafe").last.check()
    press(page, "Save")
    shows(page, "session 2 is saved")
    other.reload()
    expect(other.get_by_label("Note").first).to_have_value("The second note")

    page.get_by_role("main").get_by_role("link", name="Sessions", exact=True).click()
    expect(page.get_by_label("Search")).to_have_value("bilby")
    expect(page.get_by_label("Outcome")).to_have_value("none")


def test_two_operators_on_one_draft(page):
    start_draft(page, "shared")
    press(page, "Save and preview")
    follow(page, "Edit the draft")
    other = second_tab(page)
    for tab, text in ((other, "Theirs."), (page, "Mine.")):
        tab.get_by_label("Summary").fill(text)
        press(tab, "Save and preview")
        shows(tab, "Preview" if tab is other else "Someone else saved this")
    expect(page.get_by_label("Summary")).to_have_value("Mine.")
    other.reload()
    shows(other, "Theirs.")


def test_a_draft_outlives_the_sign_in(service, page):
    start_draft(page, "late")
    page.context.clear_cookies(name="sessionid")
    press(page, "Save and preview")
    shows(page, "Your sign-in had run out")
    type_password(page, service.log)
    press(page, "Send it now")
    shows(page, "The summary of late.")


def test_a_note_outlives_a_new_sign_in_in_another_tab(service, page, sign_in):
    open_episode(service, page, "Fix the quoll")
    page.get_by_label("Wrong").first.check()
    page.get_by_label("Note").first.fill("Two\nlines")
    page.context.clear_cookies(name="sessionid")
    sign_in(page.context.new_page(), service.log)
    press(page, "Save")
    press(page, "Send it now")
    shows(page, "is saved")
    expect(page.get_by_label("Note").first).to_have_value("Two\nlines")


def test_enter_in_the_date_field_only_asks(service, page):
    start_draft(page, "hasty")
    press(page, "Save and preview")
    page.get_by_label("Takes effect on").press("Enter")
    shows(page, "Publish version hasty now?")
    assert service.send("GET", "/v1/terms").body["terms_version"] != "hasty"


def test_enter_in_a_playbooks_title_saves_it(page):
    page.goto("/portal/playbooks/new")
    page.get_by_label("Phrases").fill("wicket is shut")
    page.get_by_label("What is going on").fill("The signer closes at night.")
    page.get_by_label("Plan", exact=True).fill("Use the staging signer.")
    page.get_by_label("Title").fill("The wicket")
    page.keyboard.press("Enter")
    shows(page, "It applies from the next request")
