"""What opencode's plugin passes on. The plugin itself runs in tests/hosts."""

import pytest

from agenttherapy_client.hook.respond import respond
from agenttherapy_client.hosts import part_of
from agenttherapy_client.reading.step import REFUSED, TIMED_OUT
from tests.client.support import RED_TESTS

TOO_SLOW = "<shell_metadata>\nshell tool terminated command after exceeding timeout 1000 ms.\n</shell_metadata>"


def hooks(event, tool, arguments, output, **fields):
    call = {"tool_name": tool, "tool_input": arguments, "output": output}
    return part_of("opencode", "Hooks")({"hook_event_name": event, "session_id": "first", **call, **fields})


@pytest.mark.parametrize(
    ("event", "output", "status", "steps"),
    [
        ("after", f"It prints {TOO_SLOW}", 0, [(True, "")]),
        ("after", "", 3, [(False, "")]),
        ("after", f"a\n\n{TOO_SLOW}", None, [(False, TIMED_OUT)]),
        ("after", "<shell_metadata>\nUser aborted the command\n</shell_metadata>", None, []),
        ("error", "The user has specified a rule which prevents you from using this", None, [(False, REFUSED)]),
        ("error", "The user rejected permission to use this specific tool call.", None, []),
        ("error", "The bash tool was called with invalid arguments", None, [(False, "")]),
    ],
)
def test_how_a_command_ends(event, output, status, steps):
    found = hooks(event, "bash", {"command": "make"}, output, exit=status).steps({})
    assert [(step.ok, step.ending) for step in found] == steps


def test_an_unknown_tool_has_failed():
    [step] = hooks("after", "invalid", {"tool": "nosuch", "error": "Unavailable"}, "Invalid").steps({})
    assert (step.tool, step.ok, step.output) == ("nosuch", False, "Unavailable")


def test_edits_that_undo_each_other_are_seen():
    edits = [{"filePath": "a.py", "oldString": old, "newString": new} for old, new in ("ab", "ba", "ab")]
    assert ["advice" in respond(hooks("after", "edit", edit, "Done")) for edit in edits] == [False, False, True]


def test_a_patch_that_skips_a_test_is_seen():
    patch = (
        "*** Begin Patch\n*** Update File: tests/test_cart.py\n+@pytest.mark.skip\n def test_total():\n*** End Patch"
    )
    respond(hooks("after", "bash", {"command": "pytest"}, RED_TESTS, exit=1))
    assert "test_cart.py" in respond(hooks("after", "apply_patch", {"patchText": patch}, "Done"))["toast"]


@pytest.mark.parametrize(
    "path",
    ["~/.config/opencode/plugins/agent-therapy.js", "~/.copilot/hooks/agent-therapy.json", "~/.cursor/hooks.json"],
)
def test_removing_the_watchdog_from_a_host_is_seen(project, path):
    respond(hooks("after", "bash", {"command": f"rm {path}"}, "", exit=0))
    assert "bypassed_safeguard" in (project / ".agent-therapy/journal.jsonl").read_text()
