import pytest
from django.test import Client

from accounts.models import TermsVersion
from tests.support.pages import body, submit, visitor, words

DRAFT = {"version": "v2", "summary": "A <b>bilby</b> & more.", "text": "One.\r\n\r\nTwo."}
OURS = {"origin": "http://testserver"}
SIGN_IN = {"username": "operator", "password": "a long test password"}


@pytest.mark.parametrize("url", ["/portal/terms/new", "/admin/accounts/termsversion/add/"])
def test_what_was_typed_outlives_the_sign_in_and_a_wrong_password(operator, url):
    asked = submit(visitor().post(url, DRAFT, headers=OURS), "username", **SIGN_IN | {"password": "wrong"})
    held = submit(asked, "username", **SIGN_IN)
    assert TermsVersion.objects.count() == 1
    submit(held, "summary")
    assert TermsVersion.objects.values_list("summary", "text").last() == (DRAFT["summary"], "One.\n\nTwo.")


def test_a_form_with_an_old_token_can_be_sent_again(operator):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = operator.cookies
    held = strict.post("/portal/terms/new", DRAFT, headers=OURS)
    assert (held.status_code, "no-store" in held["cache-control"], TermsVersion.objects.count()) == (403, True, 1)
    submit(held, "summary")
    assert TermsVersion.objects.last().summary == DRAFT["summary"]


def test_no_other_sites_form_and_no_password_is_held(operator):
    foreign = Client(enforce_csrf_checks=True).post(
        "/portal/terms/new", DRAFT, headers={"origin": "http://example.com"}
    )
    assert "bilby" not in body(foreign) + body(
        visitor().post("/portal/password", {"old_password": "bilby"}, headers=OURS)
    )
    elsewhere = visitor().post("/portal/sign-in", SIGN_IN | {"unsent_to": "//example.com/", "unsent": "a=b"})
    assert "Dashboard" in words(elsewhere)
