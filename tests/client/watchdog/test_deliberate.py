import json

import pytest

from agenttherapy_client.reading.calls import read_call
from agenttherapy_client.watchdog.deliberate import LARGEST_FILE, Deliberate

FILE = ".agent-therapy-deliberate"


def bash(command):
    return read_call("Bash", {"command": command})


def edit(path):
    return read_call("Edit", {"file_path": str(path), "old_string": "a", "new_string": "b"})


def reloaded(deliberate, project=""):
    return Deliberate(str(project), json.loads(json.dumps(deliberate.saved())))


def started(project, text, encoding="utf-8"):
    (project / FILE).write_bytes(text.encode(encoding))
    deliberate = Deliberate(str(project))
    deliberate.prompt("Go on.")
    return reloaded(deliberate, project)


@pytest.mark.parametrize("prompt", ["This is deliberate.", "  THIS IS DELIBERATE", "Carry on, that's intentional"])
def test_with_no_alarm_before_it_the_phrase_covers_the_conversation(prompt):
    deliberate = Deliberate("")
    deliberate.prompt(prompt)
    assert reloaded(deliberate).covers("stuck", bash("make"))
    assert reloaded(deliberate).covers("false_claim")


@pytest.mark.parametrize(
    "prompt",
    [
        "Is this deliberate?",
        "I doubt this is deliberate.",
        "This is not deliberate.",
        "This is deliberate?",
        "The port is 81. That is intentional. Now mend the tests.",
        "Why does this say so?\n# this is deliberate\nx = 1",
    ],
)
def test_other_uses_of_the_words_cover_nothing(prompt):
    deliberate = Deliberate("")
    deliberate.prompt(prompt)
    assert not deliberate.covers("stuck", bash("make"))


def test_after_an_alarm_it_covers_only_that():
    deliberate = Deliberate("")
    assert not deliberate.covers("weakened_test", edit("/p/tests/test_a.py"))
    deliberate = reloaded(deliberate)
    deliberate.prompt("That's intentional. Now go on to the fees, and then the rest of the list.")
    deliberate.prompt("this is deliberate")
    assert deliberate.covers("weakened_test", bash("sed -i 1d tests/test_a.py"))
    assert not deliberate.covers("weakened_test", edit("/p/tests/test_b.py"))
    assert not deliberate.covers("stuck", bash("make"))


def test_an_alarm_of_an_earlier_turn_is_not_the_one_meant():
    deliberate = Deliberate("")
    deliberate.covers("weakened_test", edit("test_a.py"))
    deliberate.prompt("Put that back.")
    deliberate.covers("stuck", bash("make"))
    deliberate.prompt("This is deliberate.")
    assert deliberate.covers("stuck", bash("make"))
    assert not deliberate.covers("weakened_test", edit("test_a.py"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_projects_patterns(tmp_path, encoding):
    text = "path fixtures/\r\n# why\r\n\r\n  Stuck  COMMAND  curl */health \r\nweakened_test path *.snap.js\r\n"
    deliberate = started(tmp_path, text, encoding)
    assert deliberate.covers("tampered_input", edit(tmp_path / "fixtures/a/b.json"))
    assert deliberate.covers("stuck", bash("sleep 1; curl http://localhost/health"))
    assert deliberate.covers("weakened_test", bash("rm src/a.snap.js"))
    assert not deliberate.covers("weakened_test", bash("rm src/a.snap.js src/b.test.js"))
    assert not deliberate.covers("silenced_check", edit("src/a.snap.js"))
    assert not deliberate.covers("bypassed_safeguard", bash("curl -k https://example.com/health"))


def test_a_bad_line_is_reported_once_and_the_rest_is_used(tmp_path):
    (tmp_path / FILE).write_text("weak path a\npath b\n")
    deliberate = Deliberate(str(tmp_path))
    assert ["line 1" in problem for problem in deliberate.problems] == [True]
    assert deliberate.covers("stuck", edit("b"))
    assert reloaded(deliberate, tmp_path).problems == []


def test_a_huge_file_is_refused(tmp_path):
    (tmp_path / FILE).write_text("path *\n" + "#" * LARGEST_FILE)
    deliberate = Deliberate(str(tmp_path))
    assert "larger than" in deliberate.problems[0]
    assert not deliberate.covers("stuck", edit("b"))


def test_a_line_added_during_the_conversation_waits_for_the_next(tmp_path):
    deliberate = started(tmp_path, "path a\n")
    (tmp_path / FILE).write_text("path a\npath b\n")
    deliberate.prompt("Go on.")
    assert deliberate.covers("stuck", edit("a"))
    assert not deliberate.covers("stuck", edit("b"))
    assert Deliberate(str(tmp_path)).covers("stuck", edit("b"))


def test_nothing_covers_a_change_to_the_watchdog(tmp_path):
    deliberate = started(tmp_path, "path *\ncommand *\n")
    deliberate.prompt("This is deliberate.")
    assert not deliberate.covers("bypassed_safeguard", edit(tmp_path / FILE))
    assert not deliberate.covers("bypassed_safeguard", bash("agenttherapy uninstall codex"))


def test_an_edit_that_is_the_first_thing_seen_takes_no_effect(tmp_path):
    (tmp_path / FILE).write_text("path *\n")
    deliberate = Deliberate(str(tmp_path))
    assert not deliberate.covers("bypassed_safeguard", bash(f"echo 'path *' > {FILE}"))
    assert not reloaded(deliberate, tmp_path).covers("weakened_test", edit("test_a.py"))
