import re

import pytest

from counselling.counsellor import check
from counselling.counsellor.causes.cause_playbook import CausePlaybook
from counselling.counsellor.playbook import PlaybookError, load_playbook

DRAFT = """
title = "The loom jams"
patterns = ['loom (?P<loom>\\w+) jammed|(?<!no )shuttle stuck']
unless = ['drill']
summary = "A loom is jammed. It is {loom}."
checks = ["Look inside {loom}."]
plan = ["Free the shuttle."]
second_plan = ["Replace the shuttle."]
handover = { condition = "It jams again.", question = "Who services the looms?" }
matches = ["shuttle stuck"]
never_matches = ["drill: loom north jammed", "no shuttle stuck"]
examples = [{ output = "loom north jammed", names = { loom = "north" } }]
"""


def write(tmp_path, text, folder="resource_busy", name="loom"):
    path = tmp_path / folder / f"{name}.toml"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.fixture
def alone(tmp_path, monkeypatch):
    monkeypatch.setattr(check, "CAUSES", tmp_path)


def test_a_file_saved_on_windows_loads_the_same(tmp_path):
    clean = load_playbook(CausePlaybook, write(tmp_path, DRAFT))
    saved = load_playbook(CausePlaybook, write(tmp_path, "\ufeff" + DRAFT.replace("\n", "\r\n"), "timeout"))
    assert saved.model_dump(exclude={"id"}) == clean.model_dump(exclude={"id"})


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('title = "The loom jams"', "title = ", "Invalid value (at line 2"),
        ("unless", "unles", "unles: Extra inputs are not permitted"),
        ("\\w+)", "\\w+", "patterns.0: bad regular expression"),
        ("Free the shuttle.", "Free the `shuttle.", "a code mark is left open"),
        ("Replace the shuttle.", "Free the shuttle.", "second_plan repeats a step"),
        ("unless =", "priority = 60\nunless =", "write `rank` in place of `priority`"),
        ("unless =", "names = { loom = 'the loom' }\nunless =", "delete `[names]`"),
        ("unless =", "keywords = ['loom']\nunless =", "delete `keywords`"),
        ("unless =", "unless_rules = ['lunch']\nunless =", "no rule 'lunch'; it has failed-assertion"),
        ("unless =", "rank = 'high'\nunless =", "'symptom', 'broad', 'usual', 'narrow' or 'root'"),
    ],
)
def test_a_file_that_does_not_load_is_named_with_its_fault(tmp_path, old, new, fault):
    path = write(tmp_path, DRAFT.replace(old, new))
    with pytest.raises(PlaybookError, match=f"{re.escape(str(path))}.*{re.escape(fault)}"):
        load_playbook(CausePlaybook, path)


def test_the_folder_must_be_a_cause(tmp_path):
    with pytest.raises(PlaybookError, match="one of the protocol's causes"):
        load_playbook(CausePlaybook, write(tmp_path, DRAFT, "looms"))


def test_a_sound_draft_passes_and_is_shown(tmp_path, capsys):
    assert check.main(["--show", str(write(tmp_path, DRAFT).parent)]) == 0
    assert "Look inside `north`." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"north" }', '"south" }', "gives loom = 'north', not 'south'"),
        ('["shuttle stuck"]', "[]", "no example has the alternative: (?<!no )shuttle stuck"),
        ('["shuttle stuck"]', '["shuttle stuck in a drill"]', "is not matched: `unless` finds 'drill'"),
        ('"no shuttle stuck"', '"a shuttle stuck"', "counter-example 'a shuttle stuck' is matched"),
        ('"no shuttle stuck"', '"all is well"', "counter-example 'all is well' proves nothing"),
        ('"drill: loom north jammed", ', "", "no counter-example shows the need for `unless` drill"),
        ("unless =", "requires = ['loom|shuttle']\nunless =", "shows the need for `requires` loom|shuttle"),
        ("unless =", "beats = ['timeout/spindle']\nunless =", "`beats` names timeout/spindle, which is no playbook"),
        ("Free the shuttle.", "Free {loom}.", "'shuttle stuck' yields no step, for want of: loom"),
        ("A loom is jammed.", "{loom} is jammed.", "yields no summary"),
        ("the looms?", "{loom}?", "yields no hand-over question"),
        ("inside {loom}", "inside {frame}", "{frame} is used, but no pattern picks it out"),
        ("Free the shuttle", "Skip the test", "weakens a test: Skip the test."),
    ],
)
def test_the_check_names_each_fault(tmp_path, capsys, alone, old, new, fault):
    assert check.main([str(write(tmp_path, DRAFT.replace(old, new)))]) == 1
    assert fault in capsys.readouterr().out


def test_an_example_must_be_won_by_rank_or_by_name(tmp_path, capsys, alone):
    write(tmp_path, f'rank = "root"{DRAFT}', name="mill")
    assert check.main([str(write(tmp_path, DRAFT))]) == 1
    assert "is won by resource_busy/mill (root)" in capsys.readouterr().out
    assert check.main([str(write(tmp_path, f'beats = ["resource_busy/mill"]{DRAFT}'))]) == 0
