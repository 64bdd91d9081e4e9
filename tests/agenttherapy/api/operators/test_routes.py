import pytest

from accounts.models import AuditEntry
from accounts.services import tokens
from counselling.models import HousePlaybook
from tests.support.api import ask
from tests.support.handovers import ANSWER, hand_over
from tests.support.pages import audited, failing

SIGNER = {
    "title": "Signing queue",
    "phrases": ["signing queue full"],
    "summary": "The release signer is busy.",
    "plan": ["1. Use the staging signer."],
}


def ids(reply):
    return [row["id"] for row in reply.body["handovers"]]


def fields_of(refusal):
    assert refusal.verdict == (400, "invalid_request")
    return [error["field"] for error in refusal.body["errors"]]


def test_handovers_come_urgent_first_and_answering_between_pages_skips_none(api, key, call):
    issued = call("POST", "keys", {"name": "fleet", "accept_terms": True}).body["api_key"]
    first, second = hand_over(api, key), hand_over(api, key, run_id="job-7")
    step, risk = (hand_over(api, key, concern=concern) for concern in ("irreversible_step", "person_at_risk"))
    fleets = hand_over(api, issued, concern="irreversible_step")
    seen, cursor = [], ""
    while cursor is not None:
        page = call("GET", f"handovers?limit=2&cursor={cursor}")
        seen, cursor = seen + ids(page), page.body["next_cursor"]
        call("POST", f"handovers/{seen[-1]}/answer", {"text": ANSWER})
    assert seen == [str(each.public_id) for each in (fleets, risk, step, first, second)]
    assert ids(call("GET", "handovers")) == [seen[0], seen[2]]
    last = call("GET", "handovers?state=Answered").body["handovers"][-1]
    assert (last["question"], last["run_id"], last["answer"]) == (second.question, "job-7", ANSWER)


def test_a_handover_is_answered_or_closed_once_and_audited(api, key, call, operator):
    answered, closed, stateless = (hand_over(api, each).public_id for each in (key, key, api.key(stateless=True)))
    assert fields_of(call("POST", f"handovers/{answered}/answer", {"text": " "})) == ["text"]
    assert call("POST", f"handovers/{answered}/answer", {"text": ANSWER}).body["handover"]["state"] == "answered"
    assert [call("POST", f"handovers/{closed}/close").body["handover"]["state"] for _ in range(2)] == ["closed"] * 2
    too_late = [f"{answered}/answer", f"{answered}/close", f"{closed}/answer", f"{stateless}/answer"]
    assert {call("POST", f"handovers/{path}", {"text": "No."}).verdict for path in too_late} == {(409, "conflict")}
    assert call("GET", f"handovers/{answered}").body["handover"]["answer"] == ANSWER
    assert ids(call("GET", "handovers?state=closed")) == [str(closed)]
    by_operator = AuditEntry.objects.filter(staff=operator.user).order_by("pk")
    assert [entry.action for entry in by_operator] == ["answered", "handled"]


@pytest.mark.parametrize("query", ["limit=0", "limit=501", "cursor=x", "state=open", "page=2"])
def test_a_bad_query_names_its_field(call, query):
    assert fields_of(call("GET", f"handovers?{query}")) == [query.partition("=")[0]]


@pytest.mark.parametrize("unknown", ["7", "9" * 30, "%00", "x%20y"])
def test_an_unknown_id_is_not_found(call, unknown):
    assert {call("GET", f"{kind}/{unknown}").code for kind in ("handovers", "keys", "playbooks")} == {404}


def test_a_key_is_issued_limited_and_revoked(api, call):
    asked = {"name": "nightly CI", "ask_only": True, "sessions_per_day": 1, "accept_terms": True}
    issued = call("POST", "keys", asked)
    secret, path = issued.body["api_key"], f"keys/{issued.body['key']['id']}"
    assert (issued.code, api.counsel(secret).code, api.counsel(secret).code) == (201, 200, 429)
    assert api.send("GET", "/v1/me/data", key=secret).code == 403
    limited = call("PATCH", path, {"requests_per_minute": 50}).body["key"]
    assert [limited[name] for name in ("requests_per_minute", "sessions_per_day", "refusals_today")] == [50, 1, 1]
    call("PATCH", path, {"sessions_per_day": None})
    assert api.counsel(secret).code == 200
    assert secret not in str(call("GET", "keys").body)
    assert all(call("DELETE", path).body["key"]["revoked_at"] for _ in range(2))
    assert (api.counsel(secret).code, call("GET", "keys").body["keys"]) == (401, [])
    assert [row["name"] for row in call("GET", "keys?show=revoked").body["keys"]] == ["nightly CI"]
    assert audited()[1:] == ["issued", "changed", "changed", "revoked"]


def test_terms_are_accepted_only_when_asked_and_for_the_provider_that_was_read(api, call):
    plain = call("POST", "keys", {"name": "fleet"}).body
    assert (plain["key"]["terms_accepted"], api.counsel(plain["api_key"]).verdict) == (False, (403, "terms_required"))
    outdated = call("POST", "keys", {"name": "fleet", "accept_terms": True, "model_provider": "Anthropic"})
    assert (outdated.verdict, len(call("GET", "keys").body["keys"])) == ((409, "terms_outdated"), 1)


def test_a_misspelt_or_impossible_field_issues_no_key(call):
    misspelt = call("POST", "keys", {"name": "fleet", "ask_onyl": True})
    assert (fields_of(misspelt), "Use ask_only" in misspelt.body["message"]) == (["ask_onyl"], True)
    impossible = {"name": " ", "requests_per_minute": True, "sessions_per_day": 0}
    assert fields_of(call("POST", "keys", impossible)) == list(impossible)
    assert call("GET", "keys").body["keys"] == []


def test_a_playbook_applies_at_once_and_what_was_read_can_be_sent_back(api, key, call):
    def plan():
        return api.counsel(key, ask(attempts=failing("signing queue full"))).body["recovery_plan"]

    added = call("POST", "playbooks", SIGNER).body["playbook"]
    assert (added["id"], plan()[0]) == ("signing-queue", "Use the staging signer.")
    assert call("PUT", "playbooks/signing-queue", added).body["playbook"] == added
    call("PUT", "playbooks/signing-queue", added | {"plan": "- Wait a minute.\r\n- Sign again."})
    assert plan()[:2] == ["Wait a minute.", "Sign again."]
    call("PUT", "playbooks/spare", SIGNER | {"active": False})
    assert [row["id"] for row in call("GET", "playbooks").body["playbooks"]] == ["signing-queue", "spare"]
    assert call("DELETE", "playbooks/signing-queue").code == 200
    assert "Wait a minute." not in plan()
    assert audited()[1:] == ["added", "changed", "added", "deleted"]


@pytest.mark.parametrize(
    "wrong",
    [
        {"title": "x" * 121},
        {"phrases": []},
        {"phrases": ["abc"]},
        {"cause": "gremlins"},
        {"summary": "One.\n\nTwo."},
        {"plan": ["Run `git push --force` to main."]},
        {"plan": ["Step."] * 6},
        {"checks": [{"step": "Look."}]},
    ],
)
def test_a_playbook_is_checked_as_in_the_portal(call, wrong):
    [field] = fields_of(call("POST", "playbooks", SIGNER | wrong))
    assert (field.partition(".")[0], HousePlaybook.objects.count()) == (*wrong, 0)


def test_a_reviewers_token_gets_the_dashboards_figures_masked_alike(api, call, reviewer):
    assert [call("GET", "figures").body[name] for name in ("sessions", "latency_ms")] == [0, None]
    key = api.key(agent_name="quokka")
    unknown = failing("quokka's frobnicator wedged in /home/ada/src")
    first, _ = (api.counsel(key, ask(attempts=unknown)).body["session_id"] for _ in range(2))
    api.report(key, first, "resolved")
    figures = api.send("GET", "/v1/operator/figures?days=7", key=tokens.issue(reviewer.user)).body
    shown = reviewer.get("/portal/?days=7").context
    assert (figures["outcomes"], len(figures["sessions_per_day"])) == ({"resolved": 1, "unreported": 1}, 7)
    assert (figures["worth"], figures["latency_ms"]) == (shown["worth"].model_dump(mode="json"), shown["latency"])
    [failure] = figures["unmatched_failures"]
    assert (failure["failure_line"], failure["sessions"]) == (shown["unmatched"][0][0]["failure_line"], 2)
    assert [word for word in ("frobnicator", "quokka", "/ada/") if word in str(figures)] == ["frobnicator"]
