import re
import subprocess

import pytest

from accounts.models import AuditEntry, OperatorToken
from accounts.refusals import Conflict
from accounts.services import tokens
from agenttherapy.api.operators.operations import OPERATOR_OPERATIONS
from agenttherapy_client.redaction import redact
from counselling.services.privacy.redo import redo
from tests.support.pages import audited, body, words


def verdicts(api, secret):
    routes = {each.name: re.sub(r"{\w+}", "1", each.route).split() for each in OPERATOR_OPERATIONS}
    return {name: api.send(method, path, {}, secret).verdict for name, (method, path) in routes.items()}


def test_no_route_opens_without_a_live_token(api, key, token):
    for secret in ("", key, token[:-1], token[:-1] + "01"[token.endswith("0")]):
        assert set(verdicts(api, secret).values()) == {(401, "unauthorized")}
    assert "An agent's key does not" in api.send("GET", "/v1/operator/keys", key=key).body["message"]
    assert api.send("GET", "/v1/operator/keys", key=f'"{token}" ').code == 200


def test_a_token_is_no_key_and_a_sign_in_is_no_token(api, token, operator):
    assert {api.counsel(token).verdict, api.send("GET", "/v1/me/data", key=token).verdict} == {(401, "unauthorized")}
    assert operator.get("/v1/operator/keys").status_code == 401


def test_a_token_has_the_role_that_its_account_has_now(api, reviewer, operator):
    token = tokens.issue(reviewer.user)
    opened = {name for name, verdict in verdicts(api, token).items() if verdict != (403, "forbidden")}
    assert opened == {"operator_read_figures"}
    reviewer.user.groups.set(operator.user.groups.all())
    assert api.send("GET", "/v1/operator/keys", key=token).code == 200
    reviewer.user.groups.clear()
    assert set(verdicts(api, token).values()) == {(403, "forbidden")}
    with pytest.raises(Conflict):
        tokens.issue(reviewer.user)


def test_switching_an_account_off_ends_its_tokens_for_good(api, reviewer, operator):
    token, account = tokens.issue(reviewer.user), reviewer.user
    fields = {"username": account.username, "groups": account.groups.get().pk}
    for switch in ({}, {"is_active": "on"}):
        assert operator.post(f"/admin/auth/user/{account.pk}/change/", fields | switch).status_code == 302
        assert api.send("GET", "/v1/operator/keys", key=token).code == 401
    assert audited() == ["issued", "switched_off", "revoked", "switched_on"]


def test_the_admin_revokes_one_and_a_restore_does_not_revive_it(
    call, token, operator, django_capture_on_commit_callbacks
):
    row, table = OperatorToken.objects.get(), "/admin/accounts/operatortoken/"
    shown = body(operator.get(table)) + body(operator.get(f"{table}{row.pk}/change/"))
    assert (row.prefix in shown, token in shown, row.token_hash in shown) == (True, False, False)
    assert operator.post(table, {"q": f"Bearer {token}"}).url == f"{table}?q={row.prefix}"
    with django_capture_on_commit_callbacks(execute=True):
        operator.post(table, {"action": "revoke", "_selected_action": row.pk, "confirmed": ""})
    assert call("GET", "keys").code == 401
    assert [entry.staff for entry in AuditEntry.objects.order_by("pk")] == [None, operator.user]
    assert f"Issued token {row.prefix} of operator the command line" in words(operator.get("/portal/audit"))
    OperatorToken.objects.update(revoked_at=None)
    redo()
    assert call("GET", "keys").code == 401


def test_a_token_is_redacted_like_any_secret(token):
    assert redact(f"curl failed with {token} again") == "curl failed with [REDACTED:token] again"


@pytest.mark.slow
def test_the_command_issues_lists_and_revokes(service):
    printed = service.manage("operator_token", "operator")
    token = printed.strip()
    assert (printed, service.holds(token)) == (f"{token}\n", False)
    assert service.send("GET", "/v1/operator/keys", key=token).code == 200
    assert re.search(rf"{token[:17]}  made .*, last used", service.manage("operator_token", "operator", "--list"))
    service.manage("operator_token", "operator", "--revoke", token[:17])
    assert service.send("GET", "/v1/operator/keys", key=token).code == 401
    command = [*service.program, "operator_token", "nobody"]
    refused = subprocess.run(command, env=service.environment, capture_output=True, text=True)
    assert (refused.returncode, refused.stdout, "no staff account named nobody" in refused.stderr) == (1, "", True)
