import pytest

from counselling.counsellor.causes.usable import Record
from tests.support.briefs import request

FAILS = ("python app.py", "ModuleNotFoundError: No module named 'lxml'")
READS = {"number": 1, "kind": "read", "action": "read_range a.java", "outcome": "ok"}


@pytest.mark.parametrize(
    ("asked", "has_a_shell"),
    [
        (request(), True),
        (request(FAILS), True),
        (request(("Opened the page", "")), True),
        (request(('run_command {"cmd": "ls"}', "")), True),
        (request(("get_order(id=4)", ""), ("Read path=a.py", ""), ('search {"q": "a"}', "")), False),
        (request(FAILS, account=[READS]), False),
        (request(account=[READS, READS | {"kind": "shell"}]), True),
    ],
)
def test_whether_the_agent_has_a_shell(asked, has_a_shell):
    assert Record(asked).has_a_shell is has_a_shell


@pytest.mark.parametrize(
    ("step", "needs_it"),
    [("See `lsof -i :80`.", True), ("Run `pwd`.", True), ("Add `import os`.", False), ("Read `a.py`.", False)],
)
def test_which_steps_need_a_shell(step, needs_it):
    assert bool(Record(request(account=[READS])).objection(step)) is needs_it


@pytest.mark.parametrize(
    ("step", "was_tried"),
    [
        ("Add it with `pip install lxml`.", True),
        ("Install `lxml` in this environment.", True),
        ("Add it with `pip install yaml`.", False),
        ("See `pip show lxml`.", False),
        ("Then run `python app.py` once more.", False),
    ],
)
def test_which_steps_were_tried(step, was_tried):
    record = Record(request(FAILS, ("python -m pip install -q lxml==5", "", "ok"), FAILS))
    assert bool(record.objection(step)) is was_tried
