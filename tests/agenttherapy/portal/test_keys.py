import json
import re

import pytest

from accounts.models import ApiKey, AuditEntry
from tests.support.pages import audited, body, issue_key, landing, shown_key, submit, visitor, words


def test_a_starved_fleet_comes_first_and_can_be_given_more(api, operator):
    fleet = issue_key(operator, sessions_per_day=1)
    assert [api.counsel(fleet).code for _ in range(3)] == [200, 429, 429]
    api.counsel(api.key())
    starved, _ = operator.get("/portal/keys").context["page"].rows
    assert (starved.name, starved.refused) == ("echidna fleet", 2)
    assert "greater than or equal to 1" in words(
        submit(operator.get(f"/portal/keys/{starved.pk}"), "seen", sessions_per_day=0)
    )
    submit(operator.get(f"/portal/keys/{starved.pk}"), "seen", sessions_per_day=2)
    assert api.counsel(fleet).code == 200


def test_an_operator_does_for_an_ask_only_key_what_it_cannot(api, operator):
    fleet = issue_key(operator, ask_only="on")
    url = f"/portal/keys/{ApiKey.objects.get().pk}"
    api.counsel(fleet, {"task_summary": "Fix the bilby build, which keeps failing"})
    assert "bilby" not in words(visitor().post("/my-key", {"key": fleet}))
    assert visitor().post("/my-key/export", {"key": fleet}).status_code == 403
    assert len(json.loads(body(operator.post(f"{url}/export")))["sessions"]) == 1
    one_tab, another = operator.get(url), operator.get(url)
    replaced = shown_key(submit(one_tab, "/replace"))
    assert shown_key(submit(one_tab, "/replace")) == replaced
    assert "replaced already" in words(submit(another, "/replace"))
    assert (api.counsel(fleet).code, api.counsel(replaced).code) == (401, 200)
    operator.post(f"{url}/erase")
    operator.post(f"{url}/revoke")
    assert (api.counsel(replaced).code, ApiKey.objects.get().sessions.count()) == (401, 0)
    assert audited() == ["issued", "exported", "replaced", "erased", "revoked"]
    assert "echidna" not in str(list(AuditEntry.objects.values()))


def test_an_operator_cannot_take_over_a_developers_key(key, operator):
    url = f"/portal/keys/{ApiKey.objects.get().pk}"
    for action in (f"replace?prefix={ApiKey.objects.get().prefix}", "export"):
        assert "only its holder can do that" in words(operator.post(f"{url}/{action}"))


def test_a_key_is_found_by_whatever_an_operator_has_of_it(key, operator):
    secret = issue_key(operator, name="Émile's fleet")
    fleet = ApiKey.objects.get(issued=True)
    for query in ("éMILE'S  fleet", '"fleet"', f"{fleet.prefix}…", f"Bearer {secret}", fleet.pseudonym.upper()):
        page = operator.get("/portal/keys", {"q": query})
        assert page.context["page"].rows == [fleet], query
        assert secret not in page.context["query"]


def test_without_the_tick_its_holder_accepts_the_terms(api, operator):
    assert api.counsel(issue_key(operator, accept_terms="")).verdict == (403, "terms_required")


def test_a_form_that_is_sent_twice_issues_one_key(operator):
    form = operator.get("/portal/keys/new")
    assert len({shown_key(submit(form, "reserved", name="fleet")) for _ in range(2)}) == ApiKey.objects.count() == 1


def test_a_keys_audit_trail_survives_its_replacement(operator):
    issue_key(operator)
    url = f"/portal/keys/{ApiKey.objects.get().pk}"
    issue_key(operator, name="another")
    replaced = shown_key(submit(operator.get(url), "/replace"))
    operator.post(f"{url}/revoke")
    trail = operator.get(f"{url}/audit").context["page"].rows
    assert [entry.action for entry in trail] == ["revoked", "replaced", "issued"]
    assert operator.get("/admin/accounts/auditentry/", {"q": replaced[:14]}).context["cl"].result_count == 3


def test_a_fleet_key_whose_name_was_erased_can_be_named_again(api, operator):
    fleet = issue_key(operator)
    url = f"/portal/keys/{ApiKey.objects.get().pk}"
    assert operator.post(f"{url}/name", {"name": "another"}).status_code == 409
    operator.post(f"{url}/erase")
    api.counsel(fleet, {"task_summary": "The build of nightly CI keeps failing"})
    submit(operator.get(url), "/name", name="nightly CI")
    found = [len(operator.get("/portal/sessions", {"q": word}).context["page"].rows) for word in ("nightly", "build")]
    assert found == [0, 1]
    assert (api.me(fleet)["agent_name"], audited()[-1]) == ("nightly CI", "renamed")


@pytest.mark.parametrize("path", ["/portal/keys", "/portal/sessions", "/admin/accounts/apikey/"])
def test_a_whole_key_pasted_into_a_search_stays_out_of_the_address(key, operator, path):
    page = operator.get(path)
    assert 'method="post"' in re.search(r'<form[^>]*role="search"[^>]*>', body(page))[0]
    results = submit(page, "q", q=f"Bearer {key}")
    assert (key[:14] in results.url, key[:15] in results.url) == (True, False)
    assert ("test agent" in words(landing(results))) == ("sessions" not in path)
