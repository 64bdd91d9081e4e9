from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F

from accounts.services import staff
from tests.support.pages import audited, visitor, words
from tests.support.populated import admin_addresses, populate, portal_addresses

FOR_REVIEWERS = {"dashboard", "sessions", "export", "queue", "episode", "review", "skip", "password"}
PASSWORD = "a long test password"


@pytest.fixture
def addresses(api, operator):
    portal = portal_addresses(populate(api, operator.user, "plain text"))
    others = ["/admin/", "/admin/accounts/", f"/admin/auth/user/{operator.user.pk}/password/", "/admin/autocomplete/"]
    return portal | {url: url for url in (*others, *admin_addresses("change", "delete", "history", "add"))}


def ends_at(client, method, url):
    response = getattr(client, method)(url)
    return client.get(response.url) if response.get("location", "").startswith("/admin/login/") else response


@pytest.mark.parametrize("method", ["get", "post"])
def test_every_staff_address_sends_a_stranger_to_sign_in(addresses, method):
    before, client = audited(), visitor()
    for url in addresses.values():
        assert ends_at(client, method, url).url.startswith("/portal/sign-in?next="), url
    assert audited() == before


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_reviewer_reaches_the_review_pages_and_nothing_else(addresses, reviewer, method):
    codes = {name: ends_at(reviewer, method, url).status_code for name, url in addresses.items()}
    assert {name for name, code in codes.items() if code != 403} == FOR_REVIEWERS
    assert {codes[name] for name in FOR_REVIEWERS} <= {200, 302, 405}


def test_an_operator_reaches_every_page_and_changes_nothing_by_looking(addresses, operator):
    before = audited()
    for name, url in addresses.items():
        if not url.endswith(("/delete/", "/add/", "/autocomplete/")):
            assert operator.get(url, follow=name in ("skip", "new_key") or "password" in url).status_code in (
                200,
                405,
            ), url
    assert audited() == [*before, "exported"]


def test_a_form_sent_after_the_sign_in_has_run_out_leads_back_to_its_page(addresses, operator):
    client, page = visitor(), f"http://testserver{addresses['episode']}"
    sign_in = client.post(addresses["review"], headers={"referer": page}).url
    assert client.post(sign_in, {"username": "operator", "password": PASSWORD}).url == page
    opened = client.get(addresses["review"])
    assert (opened.status_code, opened["allow"], "not a page to open" in words(opened)) == (405, "POST", True)


def test_an_account_with_no_role_is_told_so_and_loses_its_pages(reviewer):
    reviewer.user.groups.clear()
    assert reviewer.get("/portal/").status_code == 403
    refused = visitor().post("/portal/sign-in", {"username": "reviewer", "password": PASSWORD})
    assert "neither the Reviewer nor the Operator group" in words(refused)


def test_five_failures_lock_that_address_out_for_a_while(operator):
    guesser, right = visitor(), {"username": "operator", "password": PASSWORD}
    codes = [guesser.post("/portal/sign-in", right | {"password": "wrong"}).status_code for _ in range(5)]
    assert codes == [200, 200, 200, 200, 429]
    assert "Too many failed sign-ins" in words(guesser.post("/portal/sign-in", right))
    assert guesser.post("/admin/login/", right).url.startswith("/portal/sign-in")
    assert visitor().post("/portal/sign-in", right).url == "/portal/"
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert guesser.post("/portal/sign-in", right).url == "/portal/"


def test_signing_in_and_out_and_changing_the_password_are_audited(db):
    client, password = visitor(), staff.create_first_operator()
    assert staff.create_first_operator() is None
    signed_in = client.post("/portal/sign-in", {"username": "operator", "password": password, "next": "//example.com"})
    assert signed_in.url == "/portal/"
    client.post("/portal/password", {"old_password": password, "new_password1": PASSWORD, "new_password2": PASSWORD})
    client.post("/portal/sign-out")
    assert client.get("/portal/").status_code == 302
    assert audited() == ["signed_in", "password_changed", "signed_out"]
