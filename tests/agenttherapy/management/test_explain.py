import io
import json

import pytest
from django.core.management import CommandError, call_command

ATTEMPT = {
    "action": "npm start",
    "result_detail": "> app@1 start\nError: listen EADDRINUSE: address already in use :::3000",
}
BODY = json.dumps({"task_summary": "Start the server.", "attempts": [ATTEMPT] * 2})


def test_it_shows_the_lines_the_findings_and_the_playbooks(tmp_path, capsys):
    (tmp_path / "request.json").write_text(f"\ufeff{BODY}")
    call_command("explain", tmp_path / "request.json")
    printed = capsys.readouterr().out
    assert "> Error: listen EADDRINUSE" in printed
    assert "app@1" not in printed
    assert "same_call: `npm start`" in printed
    assert ": won; matched 'Error: listen EADDRINUSE" in printed
    assert "resource_busy/general: lost; its rank is lower" in printed


def test_it_reads_standard_input_and_names_the_guard_that_kept_a_playbook_out(monkeypatch, capsys):
    body = BODY.replace("EADDRINUSE: address already in use", "Disk quota exceeded")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(body.encode())))
    call_command("explain")
    assert "quota_exhausted/general: lost; a pattern fits, but `unless` finds 'Disk quota'" in capsys.readouterr().out


@pytest.mark.parametrize(("text", "fault"), [(None, "No such file"), ("{", "JSON breaks"), ("{}", "task_summary")])
def test_a_faulty_request_is_named_with_its_fault(tmp_path, text, fault):
    if text:
        (tmp_path / "request.json").write_text(text)
    with pytest.raises(CommandError, match=fault):
        call_command("explain", tmp_path / "request.json")
