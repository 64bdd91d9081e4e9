import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group

from accounts.models import ApiKey, AuditEntry, Installation, TermsVersion
from agenttherapy.admin import site
from counselling.models import Handover, HousePlaybook, Session
from tests.support.pages import STAGING_SIGNER, audited, body, submit, visitor, words
from tests.support.populated import admin_addresses, populate


@pytest.fixture
def values(api, operator):
    return populate(api, operator.user, "cannot read /home/quokka/app")


def test_every_model_is_there():
    ours = [model for app in ("accounts", "counselling") for model in apps.get_app_config(app).get_models()]
    assert [model for model in ours if not site.is_registered(model)] == []


def test_no_hash_is_shown_or_can_be_probed(values, operator):
    Installation.objects.create(secret_key_hash="a1" * 32, generated_secret_key="b2" * 32)
    key_hash = ApiKey.objects.get().key_hash
    shown = "".join(body(operator.get(url)) for url in admin_addresses("change"))
    assert [secret for secret in (key_hash, "a1" * 32, "b2" * 32, "salt") if secret in shown] == []
    assert operator.get(f"/admin/accounts/apikey/?key_hash__startswith={key_hash[:2]}").status_code == 400
    assert operator.get(f"/admin/accounts/apikey/?q={key_hash}").context["cl"].result_count == 0


def test_sessions_are_as_anonymous_as_in_the_portal(values, operator):
    for table in ("episode", "session", "transcript", "outcomereport"):
        for url in (url for url in admin_addresses("change") if f"/{table}/" in url):
            assert not any(text in body(operator.get(url)) for text in ("quokka", ApiKey.objects.get().prefix))
        searches = [operator.get(f"/admin/counselling/{table}/", {"q": query}) for query in ("quokka", "cannot read")]
        assert [found.context["cl"].result_count for found in searches] == [0, 1]


def test_every_search_and_filter_works(values, operator):
    for url in admin_addresses():
        listing = operator.get(url, {"q": "x"}).context["cl"]
        for offered in listing.filter_specs:
            assert operator.get(url + list(offered.choices(listing))[-1]["query_string"]).status_code == 200


def test_advice_and_the_audit_log_cannot_be_changed(values, operator):
    rows = (
        f"counselling/transcript/{values['session_id']}",
        f"counselling/session/{values['session_id']}",
        f"accounts/auditentry/{AuditEntry.objects.get().pk}",
    )
    codes = {operator.post(f"/admin/{row}/{view}/").status_code for row in rows for view in ("change", "delete")}
    assert codes == {403}


def test_its_actions_call_the_services_and_leave_no_text_in_a_log(values, operator):
    def act(table, action, row):
        return operator.post(f"/admin/{table}/", {"action": action, "_selected_action": row, "confirmed": ""})

    operator.post("/admin/counselling/houseplaybook/add/", STAGING_SIGNER)
    operator.post(f"/admin/counselling/houseplaybook/{values['playbook_id']}/delete/", {"post": "yes"})
    limits = operator.get(f"/admin/accounts/apikey/{values['key_id']}/change/")
    submit(limits, "seen", sessions_per_day=7, name="renamed")
    submit(act("accounts/termsversion", "publish_now", values["terms_id"]), "read")
    act("counselling/handover", "mark_handled", Handover.objects.get().pk)
    act("counselling/session", "erase", values["session_id"])
    act("accounts/apikey", "revoke", values["key_id"])
    assert audited()[1:] == ["added", "deleted", "changed", "published", "handled", "erased", "revoked"]
    key = ApiKey.objects.get()
    assert (key.sessions_per_day, key.name != "renamed", key.revoked_at is not None) == (7, True, True)
    assert (HousePlaybook.objects.get().slug, Session.objects.count()) == ("signing-queue", 0)
    assert not TermsVersion.objects.filter(effective_at=None).exists()
    assert not LogEntry.objects.exists()


@pytest.mark.parametrize(
    ("table", "action", "row"),
    [
        ("counselling/session", "erase", "session_id"),
        ("accounts/apikey", "revoke", "key_id"),
    ],
)
def test_what_cannot_be_undone_asks_first(values, operator, table, action, row):
    before = audited()
    page = words(operator.post(f"/admin/{table}/", {"action": action, "_selected_action": values[row], "index": 0}))
    assert ("You have selected 1 " in page, audited()) == (True, before)


def test_operators_can_demote_others_but_not_themselves(operator, reviewer):
    for client in (operator, reviewer):
        operator.post(f"/admin/auth/user/{client.user.pk}/change/", {"username": client.user.username})
    assert [client.get("/portal/").status_code for client in (operator, reviewer)] == [200, 302]


def test_an_operator_adds_a_reviewer(operator):
    password, role = "a long test password", Group.objects.get(name="Reviewer")
    details = {"username": "new", "password1": password, "password2": password, "groups": role.pk}
    operator.post("/admin/auth/user/add/", details)
    page = visitor().post("/portal/sign-in", {"username": "new", "password": password}, follow=True)
    assert ("Review queue" in words(page), "Hand-overs" in words(page)) == (True, False)
    assert audited() == ["added", "made_reviewer", "signed_in"]


@pytest.mark.parametrize("selected", ["x", "9" * 30, ""])
@pytest.mark.parametrize(("table", "action"), [("accounts/apikey", "revoke"), ("counselling/session", "erase")])
def test_an_action_on_something_that_is_no_id_is_refused(operator, table, action, selected):
    posted = {"action": action, "_selected_action": selected, "confirmed": ""}
    assert operator.post(f"/admin/{table}/", posted).status_code == 400


def test_a_revoked_key_a_playbook_and_the_lock_outs_are_called_what_they_are(values, operator):
    assert "Live" in words(operator.get("/admin/accounts/apikey/"))
    operator.post(f"/portal/keys/{values['key_id']}/revoke")
    assert "Live" not in words(operator.get("/admin/accounts/apikey/"))
    assert "Revoked" in words(operator.get(f"/admin/accounts/apikey/{values['key_id']}/change/"))
    assert "“ signing-queue ” was added" in words(
        operator.post("/admin/counselling/houseplaybook/add/", STAGING_SIGNER)
    )
    index = words(operator.get("/admin/"))
    assert ("Lock-outs" in index, "Axes" in index) == (True, False)
