import json
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from tests.support.mock_model import MockModel, Reply, provider

CASE = {
    "id": "port",
    "request": {
        "task_summary": "Start the preview server.",
        "attempts": [{"action": "npm start", "result_detail": "listen EADDRINUSE: address already in use :::3000"}] * 2,
    },
    "expect": {"cause": ["resource_busy"], "names": ["3000"], "remedy": ["lsof"], "escalate_now": False},
}


@pytest.fixture
def cases(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_bytes(f"\ufeff{json.dumps(CASE)}\r\n\r\n".encode())
    return path


def test_the_projects_own_cases_meet_every_target(capsys):
    call_command("evaluate")
    assert "Counsellor: built-in." in capsys.readouterr().out


def test_the_case_in_the_docs_meets_all_that_it_expects(cases, capsys):
    docs = (Path(__file__).parents[3] / "docs/counsellor.md").read_text()
    cases.write_text(next(line for line in docs.splitlines() if line.startswith('{"id"')))
    call_command("evaluate", cases)
    assert "wanted" not in capsys.readouterr().out


def test_a_configured_model_is_scored_and_its_misses_and_fallbacks_are_printed(cases, settings, capsys):
    with MockModel(Reply(), Reply(status=529)) as model:
        settings.MODEL_PROVIDER = model.claude()
        with pytest.raises(CommandError, match=r"Below target: cause, model's answer used$"):
            call_command("evaluate", cases, cases)
    printed = " ".join(capsys.readouterr().out.split())
    assert "port: cause: wanted resource_busy; got ruminating, missing_file (claude" in printed
    assert "cause 1/2 50% (target 85%)" in printed
    assert "names quoted 1/2 50%" in printed
    assert "Built-in advice stood in for 1: overloaded" in printed
    assert "model's answer used 1/2 50%" in printed


def test_a_model_that_never_works_fails_although_the_built_in_advice_is_right(cases, settings, capsys):
    refusal = Reply(status=404, body=b'{"error": {"message": "no model named m for key opensesame"}}')
    with MockModel(refusal) as model:
        settings.MODEL_PROVIDER = provider(openai_base_url=model.url, openai_api_key="opensesame", model="m")
        with pytest.raises(CommandError, match=r"Below target: model's answer used$"):
            call_command("evaluate", cases, cases, cases, sample=2, answers=True)
    printed = capsys.readouterr().out
    assert printed.count("builtin, after not_found: ") == len(model.requests) == 2
    assert "stood in for 2: not_found. The provider knows no such model" in printed
    assert "no model named m" in printed
    assert "opensesame" not in printed


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "holds no cases"),
        ("\n{", "line 2 is not JSON"),
        (json.dumps({**CASE, "expect": {"remedy": ["("]}}), "line 1: expect.remedy.0: bad regular expression"),
        (json.dumps({**CASE, "expect": {"casue": ["network"]}}), "line 1: expect.casue: Extra inputs"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(cases, text, fault):
    cases.write_text(text)
    with pytest.raises(CommandError, match=fault):
        call_command("evaluate", cases)
