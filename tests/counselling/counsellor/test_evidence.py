import pytest

from counselling.counsellor.builtin import latest_failure
from counselling.counsellor.evidence import gather_evidence
from tests.support.briefs import request

TRACEBACK = """Traceback (most recent call last):
  File "/srv/app/report.py", line 12, in total
    raise ValueError(name)
  File "/srv/app/.venv/lib/site-packages/tables/core.py", line 90, in get
KeyError: 'net_price'"""


@pytest.mark.parametrize(
    ("output", "line"),
    [
        (TRACEBACK, "KeyError: 'net_price'"),
        (
            "Exit code 2\na.c:1: warning: cannot inline\na.c:4: error: first\na.c:9: error: second",
            "a.c:4: error: first",
        ),
        ("[warn] menu.js is not formatted", "[warn] menu.js is not formatted"),
    ],
)
def test_the_decisive_line(output, line):
    assert latest_failure(request(output)).line == line


def test_times_and_ids_do_not_make_a_failure_new_but_ports_do():
    def normalised(output):
        return latest_failure(request(output)).normalised

    first = normalised("2026-03-01T10:15:00Z error: job 9f3ab12c-0d1e-4a6b refused on port 80 after 1.2s")
    assert normalised("2026-03-01T10:16:41Z error: job 77e0d4aa-52c9-4f03 refused on port 80 after 31ms") == first
    assert normalised("2026-03-01T10:15:00Z error: job 9f3ab12c-0d1e-4a6b refused on port 81 after 1.2s") != first


def test_there_is_no_failure_when_every_step_succeeded():
    assert latest_failure(request(("ls", "a.txt", "ok"))) is None


def test_a_step_in_between_is_a_change():
    assert gather_evidence(request("error: a", "error: a")).retried_unchanged
    assert not gather_evidence(request("error: a", ("edit a.js", "", "ok"), "error: a")).retried_unchanged


@pytest.mark.parametrize(
    "change",
    [
        "apply_patch cart.py",
        "MultiEdit cart.py",
        "search_replace",
        "create_file a.py",
        "git apply a.diff",
        "echo 1 > a",
    ],
)
def test_a_test_that_fails_after_a_change_is_not_flaky(change):
    failing = ("pytest", "FAILED t.py::test_a - assert 3 == 0")
    assert not gather_evidence(
        request(("pytest", "1 passed", "ok"), (change, "", "ok"), failing, failing)
    ).passes_and_fails
    assert gather_evidence(request(("pytest", "1 passed", "ok"), ("cat cart.py", "", "ok"), failing)).passes_and_fails


def test_failures_that_go_back_and_forth_alternate():
    back_and_forth = gather_evidence(request("error: a", "error: b", "error: a", "error: b"))
    onward = gather_evidence(request("error: a", "error: b", "error: c"))
    assert (back_and_forth.alternates, onward.alternates) == (True, False)


def test_names_come_from_the_agents_own_code_and_not_from_a_library():
    assert gather_evidence(request(("python report.py", TRACEBACK))).names == {
        "action": "python report.py",
        "location": "/srv/app/report.py:12",
        "file": "/srv/app/report.py",
    }
