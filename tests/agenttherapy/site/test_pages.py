import re

import pytest
from django.db import OperationalError
from django.template.loader import render_to_string
from django.test import Client
from django.utils import timezone

from accounts.models import Acceptance, ApiKey, TermsVersion
from agenttherapy.api import examples
from tests.support.pages import body, landing, shown_key, submit, visitor, words


def sign_up(form=None, **typed):
    return landing(submit(form or visitor().get("/get-a-key"), "read", **{"name": "my agent", "agree": "on"} | typed))


def test_home_shows_the_counsellors_own_answer(api, key):
    step = api.counsel(key, examples.QUESTION).body["recovery_plan"][0]
    assert step.split("`")[0].strip() in words(visitor().get("/"))


@pytest.mark.parametrize("path", ["/", "/get-a-key", "/terms", "/docs", "/my-key", "/deletion", "/portal/sign-in"])
def test_pages_load_nothing_from_elsewhere(db, path):
    page = visitor().get(path)
    assert "default-src 'self'" in page["content-security-policy"]
    assert "unsafe" not in page["content-security-policy"]
    assert not re.search(r'(?:src|href|action)="(?:https?:)?//', body(page))


def test_a_new_key_works_at_once_and_is_not_cached(api):
    page = sign_up(stateless="on")
    assert api.counsel(shown_key(page)).verdict == (200, "ok")
    assert (ApiKey.objects.get().stateless, Acceptance.objects.get().accepted_by) == (True, "developer")
    assert "no-store" in page["cache-control"]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"agree": ""}, "needs the terms accepted"),
        ({"read": "older"}, "changed while"),
        ({"name": "x" * 101}, "100"),
    ],
)
def test_no_key_without_a_sound_form(db, change, problem):
    assert problem in words(sign_up(**change))
    assert not ApiKey.objects.exists()


def test_sign_up_keeps_to_the_services_limits(db, settings, still_clock):
    settings.REGISTRATIONS_PER_HOUR, client = 1, visitor()
    assert [sign_up(client.get("/get-a-key")).status_code for _ in range(2)] == [200, 429]
    form = visitor().get("/get-a-key")
    settings.REGISTRATION_OPEN = False
    closed = sign_up(form)
    assert (closed.status_code, "issued by the operator" in words(closed), ApiKey.objects.count()) == (403, True, 1)


def test_a_form_that_is_sent_twice_makes_one_key(db):
    form = visitor().get("/get-a-key")
    assert len({shown_key(sign_up(form)) for _ in range(2)}) == ApiKey.objects.count() == 1


def test_terms_that_changed_while_they_were_read_are_compared_and_have_to_be_ticked_again(db):
    form = visitor().get("/get-a-key")
    TermsVersion.objects.create(version="v2", summary="Shorter.", text="Less.", effective_at=timezone.now())
    again = sign_up(form)
    assert ("<ins>Shorter." in body(again), 'value="my agent"' in body(again)) == (True, True)
    assert "needs the terms accepted" in words(submit(again, "read"))


def test_advice_with_no_checks_has_no_heading_for_them():
    answer = examples.answer().model_dump() | {"verify_first": []}
    shown = render_to_string("parts/advice.html", {"answer": answer})
    assert ("What to do" in shown, "Check first" in shown, ">Then<" in shown) == (True, False, False)


def test_error_pages_quote_nothing_of_the_request(db):
    missing, stale = visitor().get("/bilby"), Client(enforce_csrf_checks=True).post("/my-key", {"key": "bilby"})
    assert (missing.status_code, stale.status_code) == (404, 403)
    assert "no such page" in words(missing)
    assert "form has expired" in words(stale)
    assert "bilby" not in body(missing) + body(stale)


@pytest.mark.parametrize(("error", "code"), [(OperationalError, 503), (ValueError, 500)])
def test_a_failure_gets_a_page_that_needs_no_database(monkeypatch, error, code):
    def fail():
        raise error("bilby")

    monkeypatch.setattr("accounts.services.terms.current", fail)
    page = Client(raise_request_exception=False).get("/terms")
    assert (page.status_code, f"Error {code}" in words(page), "bilby" in body(page)) == (code, True, False)


def test_portal_and_admin_without_the_slash(db):
    assert [visitor().get(path).url for path in ("/portal", "/admin")] == ["/portal/", "/admin/"]
