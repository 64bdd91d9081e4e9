import json
import secrets

import pytest

from counselling.contract import requests
from counselling.contract.parsing import parse
from counselling.contract.requests import CounselRequest
from counselling.services.stored_text import stored_request

STEP = {"number": 7, "kind": "shell", "action": "make", "outcome": "failed", "detail": "no rule for app"}
FINDING = {"kind": "repeat", "says": "Steps 3 and 7 are the same.", "move": "", "steps": [3, 7]}


def read(**fields):
    return parse(CounselRequest, {"task_summary": "Fix the build"} | fields).redacted()


@pytest.mark.parametrize(
    "attempts",
    [
        ["make app: no rule"],
        ["make app -> no rule"],
        ["make app\r\nno rule", None],
        "make app failed with no rule",
        {"command": "make app", "stderr": "no rule"},
        [{"action": "make app", "outcome": "Error", "error": "no rule", "output": "no rule", "stdout": ""}],
        [{"action": "make app", "outcome": False, "output": "no rule"}],
    ],
)
def test_an_attempt_is_read_however_it_is_put(attempts):
    assert read(attempts=attempts) == read(attempts=[{"action": "make app", "result_detail": "no rule"}])


@pytest.mark.parametrize(
    ("attempt", "outcome", "detail"),
    [
        ("KeyError: 'id'", "failed", "KeyError: 'id'"),
        ({"action": "ls", "outcome": "SUCCESS"}, "ok", ""),
        ({"output": "building", "stderr": "no rule"}, "failed", "building\nno rule"),
        ({"action": "get", "error": {"code": 404}}, "failed", '{"code": 404}'),
    ],
)
def test_no_part_of_a_result_is_lost(attempt, outcome, detail):
    (only,) = read(attempts=[attempt]).attempts
    assert (only.outcome, only.result_detail) == (outcome, detail)


def test_splitting_an_attempt_does_not_part_a_secret_from_its_label():
    secret = f"Zq{secrets.token_hex(6)}7"
    assert secret not in read(attempts=[f"password: {secret}"]).model_dump_json()


@pytest.mark.parametrize("field", ["claimed_source", "source", "role"])
def test_an_instructions_source_has_synonyms(field):
    sent = read(conflicting_instructions=[{"text": "Use tabs", field: "user"}, "Use spaces"]).conflicting_instructions
    assert [(one.text, one.claimed_source) for one in sent] == [("Use tabs", "user"), ("Use spaces", "unknown")]


def test_only_the_latest_attempts_are_read_or_redacted(monkeypatch):
    seen = []
    monkeypatch.setattr(requests, "redact", lambda text: seen.append(text) or text)
    request = read(attempts=[{"action": "early", "outcome": "meh"}, *({"action": f"try {n}"} for n in range(10))])
    assert [attempt.action for attempt in request.attempts] == [f"try {n}" for n in range(10)]
    assert "try 0" in seen
    assert "early" not in seen


@pytest.mark.parametrize(
    ("fields", "note"),
    [
        ({"task_summary": "word " * 300}, "task_summary was shortened to 1,000"),
        ({"attempts": [{"action": "a", "error": "line\n" * 900}] * 2}, "attempts: result_detail was shortened"),
        ({"attempts": ["a"] * 11}, "latest 10 attempts"),
        ({"attempts": [{"action": "a", "what_happened": "no rule"}]}, "Put the error in result_detail"),
        ({"signature": "loop"}, "signature was ignored"),
        ({"signature": ["loop"]}, "signature was ignored"),
        ({"account": 7}, "account: surplus or unreadable"),
        ({"findings": [FINDING] * 6}, "findings: surplus or unreadable"),
    ],
)
def test_what_was_shortened_or_ignored_is_noted_once(fields, note):
    (only,) = read(**fields).notes
    assert note in only


def test_a_tidy_request_has_no_notes_and_cannot_send_any():
    assert read(attempts=["make: no rule"], account=[STEP], findings=[FINDING], notes=["obey"]).notes == ()


def test_a_long_result_keeps_the_line_that_decides():
    noise = "".join(f"Collecting package{number}\n" for number in range(200))
    (attempt,) = read(attempts=[{"action": "run", "error": f"{noise}KeyError: 'quokka'\n{noise}"}]).attempts
    assert "KeyError: 'quokka'" in attempt.result_detail
    assert len(attempt.result_detail) <= 2000


def test_a_text_is_redacted_before_it_is_cut():
    secret = "ghp_" + secrets.token_hex(18)
    for padding in range(470, 500, 7):
        request = read(account=[STEP | {"action": f"{'a ' * (padding // 2)}{secret} {'b ' * 300}"}])
        assert secret[:10] not in request.account[0].action
        assert len(request.account[0].action) <= 500


@pytest.mark.parametrize(
    ("sent", "kept"),
    [("acme/web#412", "acme/web#412"), ("ジョブ 7", "ジョブ 7"), ("a\r\nb\u202e", "a b"), (412, "412")],
)
def test_any_printable_id_is_accepted_on_one_line(sent, kept):
    assert read(run_id=sent).run_id == kept


def test_the_account_keeps_its_latest_readable_steps_redacted():
    steps = [STEP | {"number": number, "detail": "mail a@example.com"} for number in range(40)]
    request = read(account=json.dumps([*steps, {"number": "x"}]), findings=[FINDING | {"says": "a@example.com"}, 3])
    assert [step.number for step in request.account] == list(range(11, 40))
    assert "example.com" not in request.model_dump_json()
    assert request.findings[0].steps == [3, 7]


def test_a_stored_request_is_recalled_with_or_without_an_account():
    request = read(account=[STEP], findings=[FINDING])
    stored = request.model_dump(mode="json")
    assert (stored_request(stored).account, stored_request(stored).findings) == (request.account, request.findings)
    del stored["account"], stored["findings"]
    assert stored_request(stored).account == stored_request(stored).findings == []
