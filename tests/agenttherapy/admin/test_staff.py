import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import Group

from tests.support.pages import audited, submit, visitor, words

NEW_PASSWORD = {"password1": "another long password", "password2": "another long password"}
NO_PASSWORD = {"usable_password": "false", "unset-password": ""}


def change(operator, account, **fields):
    submit(operator.get(f"/admin/auth/user/{account.pk}/change/"), "username", **fields)


@pytest.mark.parametrize("taken", ["is_active", "groups"])
def test_an_account_that_gets_its_access_back_has_to_sign_in_again(operator, reviewer, taken):
    given = {"is_active": "on", "groups": [reviewer.user.groups.get().pk]}
    change(operator, reviewer.user, **{taken: []})
    change(operator, reviewer.user, **given)
    assert [client.get("/portal/").status_code for client in (operator, reviewer)] == [200, 302]
    assert (
        reviewer.post("/portal/sign-in", {"username": "reviewer", "password": "a long test password"}).url == "/portal/"
    )


@pytest.mark.parametrize("spelling", ["{}", "0{}"])
def test_operators_cannot_disable_their_own_password(operator, spelling):
    refused = operator.post(f"/admin/auth/user/{spelling.format(operator.user.pk)}/password/", NO_PASSWORD)
    operator.user.refresh_from_db()
    assert (refused.url, operator.user.has_usable_password()) == ("/portal/password", True)


def test_the_log_says_what_was_done_to_an_account(operator, reviewer):
    for posted in (NEW_PASSWORD, NO_PASSWORD):
        operator.post(f"/admin/auth/user/{reviewer.user.pk}/password/", posted)
    change(operator, reviewer.user)
    change(operator, reviewer.user, groups=Group.objects.get(name="Operator").pk)
    change(operator, reviewer.user, is_active=[], username="former")
    assert audited() == ["password_reset", "password_disabled", "made_operator", "renamed", "switched_off"]
    assert "Renamed user reviewer to former" in words(operator.get("/portal/audit"))


def test_the_log_says_whose_lock_was_lifted_and_holds_nothing_that_a_stranger_typed(operator, reviewer):
    for name in ("reviewer", "bilby"):
        visitor().post("/portal/sign-in", {"username": name, "password": "wrong"})
        operator.post(f"/admin/axes/accessattempt/{AccessAttempt.objects.get().pk}/delete/", {"post": "yes"})
    operator.get("/admin/")  # shows the admin's own messages
    log = words(operator.get("/portal/audit"))
    assert ("lock-out of user reviewer" in log, "no account's" in log, "bilby" in log) == (True, True, False)
