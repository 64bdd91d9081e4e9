import json
import re
import subprocess
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.support.api import ask, at_once
from tests.support.servers import free_port
from tests.support.service import running
from tests.support.sign_on import settings_for, signing_on, window

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sso():
    with signing_on() as started:
        yield started


def who(page):
    return re.search(r'<strong>([^<]+)</strong> <span class="tag">(\w+)<', page.text).groups()


def opens(sso, browser, path):
    return browser.get(sso.service.url + path, allow_redirects=False).status_code


def as_admin(sso):
    browser = window()
    sso.sign_in(sso.person(groups=["on-call"]), browser)
    return browser


def test_the_role_is_set_changed_and_removed_at_each_sign_in(sso):
    first, second, third = window(), window(), window()
    ada = sso.person(preferred_username="ada", groups=["qa", "Platform leads"])
    assert who(sso.sign_in(ada, first)) == ("ada", "Operator")
    token = sso.service.manage("operator_token", "ada").strip()

    sso.person(ada, preferred_username="renamed", groups="qa")
    assert who(sso.sign_in(ada, second)) == ("ada", "Reviewer")
    assert (opens(sso, first, "/portal/"), opens(sso, second, "/portal/keys")) == (302, 403)
    assert sso.service.send("GET", "/v1/operator/keys", key=token).code == 403

    sso.person(ada, groups=["sales"])
    refused = sso.sign_in(ada, third)
    assert (refused.status_code, "gives you no role" in refused.text) == (403, True)
    assert {opens(sso, each, "/portal/") for each in (second, third)} == {302}
    log = as_admin(sso).get(f"{sso.service.url}/portal/audit").text
    assert all(text in log for text in ("Got the Operator role", "Got the Reviewer role", "Lost every role"))


def test_someone_with_no_role_gets_no_account(sso):
    assert sso.sign_in(sso.person(preferred_username="numbat", groups=["ON-CALL", "qa-guests"])).status_code == 403
    assert not sso.service.holds("numbat")


def test_a_name_or_an_email_never_finds_an_account(sso):
    claims = {"preferred_username": "operator", "email": "operator@example.com", "email_verified": True}
    signed_in = [who(sso.sign_in(sso.person(**claims, groups=["qa"]))) for _ in range(2)]
    assert signed_in == [("operator-2", "Reviewer"), ("operator-3", "Reviewer")]


def test_signing_in_as_someone_else_replaces_the_sign_in(sso):
    browser = as_admin(sso)
    assert who(sso.sign_in(sso.person(email="bo@example.com", groups=["qa"]), browser))[0] == "bo@example.com"
    assert who(as_admin(sso).get(f"{sso.service.url}/portal/"))[1] == "Operator"


def test_the_admin_can_switch_such_an_account_off_but_gives_it_no_password(sso):
    admin, cy = as_admin(sso), sso.person(preferred_username="cy", groups=["qa"])
    sso.sign_in(cy)
    listed = admin.get(f"{sso.service.url}/admin/auth/user/?q=cy").text
    account = sso.service.url + re.search(r"/admin/auth/user/\d+/", listed)[0]
    assert admin.get(f"{account}password/").status_code == 409
    admin.post(f"{account}change/", {"username": "cy", "csrfmiddlewaretoken": admin.cookies["csrftoken"]})
    refused = sso.sign_in(cy)
    assert (refused.status_code, "switched off" in refused.text) == (403, True)


def test_a_link_to_a_handover_leads_there_and_one_to_elsewhere_does_not(sso):
    handover = sso.service.counsel(sso.service.key(), ask(concern="person_at_risk")).body["handover_id"]
    link, person = f"{sso.service.url}/portal/hand-overs/{handover}", sso.person(groups=["on-call"])
    offered = re.search(r'href="/portal/sso\?(next=[^"]+)"', window().get(link).text)[1]
    assert sso.sign_in(person, **parse_qs(offered)).url == link
    for elsewhere in (sso.issuer, sso.issuer.removeprefix("http:"), "admin:index"):
        assert sso.sign_in(person, next=elsewhere).url == f"{sso.service.url}/portal/"


def test_the_providers_answer_works_once_and_only_in_the_browser_that_asked(sso):
    browser = window()
    asking = browser.get(f"{sso.service.url}/portal/sso").url
    assert parse_qs(urlsplit(asking).query)["code_challenge_method"] == ["S256"]
    back = browser.post(asking, {"sub": sso.person(groups=["qa"])}, allow_redirects=False).headers["location"]
    assert [each.get(back).status_code for each in (window(), browser, browser)] == [400, 200, 400]


def test_a_cancelled_sign_in_says_so_and_keeps_its_destination(sso):
    browser = window()
    asking = parse_qs(urlsplit(browser.get(f"{sso.service.url}/portal/sso?next=/portal/keys").url).query)
    page = browser.get(asking["redirect_uri"][0], params={"error": "access_denied", "state": asking["state"]})
    assert (page.status_code, "was cancelled" in page.text, "sso?next=/portal/keys" in page.text) == (403, True, True)


@pytest.fixture(scope="module")
def alone():
    """A service whose provider's port has nothing behind it."""
    port = free_port()
    with running(**settings_for(f"http://127.0.0.1:{port}")) as service:
        yield service, port


@pytest.mark.parametrize("endpoint", ["authorization_endpoint", "token_endpoint"])
def test_a_plain_address_that_the_provider_names_is_not_used(alone, endpoint):
    service, port = alone
    named = {each: f"http://127.0.0.1:{port}/{each}" for each in ("authorization_endpoint", "token_endpoint")}
    named[endpoint], asked, browser = f"http://0.0.0.0:{port}/plain", [], window()  # this machine, but not loopback

    @Request.application
    def discovery(request):
        asked.append(request.path)
        return Response(json.dumps(named))

    with make_server("127.0.0.1", port, discovery) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            page = browser.get(f"{service.url}/portal/sso", allow_redirects=False)
            if endpoint == "token_endpoint":
                state = parse_qs(urlsplit(page.headers["location"]).query)["state"]
                page = browser.get(f"{service.url}/portal/sso/callback", params={"state": state, "code": "x"})
        finally:
            server.shutdown()
    assert (page.status_code, "not https" in page.text, "/plain" in asked) == (502, True, False)


def test_with_the_provider_away_the_service_starts_and_passwords_work(alone):
    service, _ = alone
    browser = window()
    page = browser.get(f"{service.url}/portal/sso")
    assert (page.status_code, "could not be reached" in page.text) == (502, True)
    typed = {"username": "operator", "password": service.operator_password}
    typed["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
    assert who(browser.post(f"{service.url}/portal/sign-in", typed)) == ("operator", "Operator")


def test_behind_a_proxy_the_way_back_is_the_public_address(sso):
    public = {"public_url": "https://therapy.example.com", "trusted_proxies": "127.0.0.1"}
    with running(**settings_for(sso.issuer), **public) as service:
        reply = service.send("GET", "/portal/sso", host="therapy.example.com", x_forwarded_proto="https")
    asked = parse_qs(urlsplit(reply.headers["location"]).query)
    assert asked["redirect_uri"] == ["https://therapy.example.com/portal/sso/callback"]


def test_without_the_settings_nothing_of_it_is_offered_or_loaded(service):
    assert "single sign-on" not in service.send("GET", "/portal/sign-in").body
    assert service.send("GET", "/portal/sso").code == 404
    checking = [service.program[0], "-X", "importtime", *service.program[1:], "check"]
    loaded = subprocess.run(checking, env=service.environment, capture_output=True, text=True).stderr
    assert ("agenttherapy.portal.access" in loaded, "allauth" in loaded) == (True, False)


def test_first_sign_ins_at_once_make_one_account(sso):
    dee = sso.person(preferred_username="dee", groups=["qa"])
    assert {who(page) for page in at_once(*[lambda: sso.sign_in(dee)] * 3)} == {("dee", "Reviewer")}
