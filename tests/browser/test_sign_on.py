import pytest
from playwright.sync_api import expect

from tests.browser.hands import follow, press, shows
from tests.support.api import ask
from tests.support.sign_on import signing_on

pytestmark = pytest.mark.browser


@pytest.fixture
def sso():
    with signing_on() as started:
        yield started


@pytest.fixture
def window(browser, sso):
    """The provider's page names a style sheet elsewhere, which is not fetched."""
    context = browser.new_context(base_url=sso.service.url, viewport={"width": 390, "height": 844})
    context.route(lambda url: not url.startswith((sso.service.url, sso.issuer)), lambda route: route.abort())
    yield context.new_page()
    context.close()


def authorise(page, subject):
    page.locator("input[name=sub]").first.fill(subject)
    page.keyboard.press("Enter")


def test_the_webhooks_link_leads_through_the_provider_and_typed_text_outlives_the_sign_in(sso, window):
    handover = sso.service.counsel(sso.service.key(), ask(concern="person_at_risk")).body["handover_id"]
    link, ada = f"{sso.service.url}/portal/hand-overs/{handover}", sso.person(groups=["on-call"])
    window.goto(link)
    follow(window, "Use single sign-on")
    authorise(window, ada)
    expect(window).to_have_url(link)
    shows(window, "a person at risk")

    window.goto("/portal/keys/new")
    window.get_by_label("Name").first.fill("echidna fleet")
    window.context.clear_cookies(name="sessionid")
    window.get_by_label("Name").first.press("Enter")
    with window.context.expect_page() as opened:
        follow(window, "sign in in a new tab")
    authorise(opened.value, ada)
    expect(opened.value.get_by_role("heading", level=1)).to_have_text("Dashboard")
    press(window, "Send it now")
    shows(window, "Your form has not been sent yet")
    press(window, "Send it now")
    shows(window, "echidna fleet")
