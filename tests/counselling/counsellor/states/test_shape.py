import pytest

from counselling.contract.requests import CounselRequest
from counselling.counsellor.evidence import gather_evidence
from counselling.counsellor.states.shape import Shape, shape_of

CASES = [
    (Shape.NONE, []),
    (Shape.SINGLE, ["read|ok|noted"]),
    (Shape.REPEATED, ["make|failed|no rule"] * 3),
    (Shape.REPEATED, ["make|failed|no rule", "make -j1|failed|no rule", "make|failed|no rule"]),
    (Shape.REPEATED_WITH_EDITS, ["make|failed|no rule", "edit|ok|saved", "make|failed|no rule"]),
    (Shape.VARIED, ["a|failed|slow", "b|failed|slow", "c|failed|slow"]),
    (Shape.CHANGING, ["a|failed|slow", "b|failed|crash", "c|failed|blank"]),
    (Shape.ALTERNATING, ["add|failed|test A", "remove|failed|test B"] * 2),
    (Shape.IMPROVING, ["tsc|failed|40 errors", "tsc|failed|12 errors", "tsc|failed|3 errors"]),
    (Shape.IMPROVING, ["a|failed|step 2 broke", "b|failed|step 5 broke", "c|failed|step 8 broke"]),
    (Shape.IMPROVING, ["next|ok|500 of 2,000", "next|ok|1,000 of 2,000", "next|ok|1,500 of 2,000"]),
    (Shape.CHANGING, ["a|failed|3 errors here", "b|failed|12 errors there", "c|failed|7 errors elsewhere"]),
    (Shape.FEW_FAILURES, ["fetch|failed|empty"]),
    (Shape.MIXED, ["copy|ok|done", "start|failed|bad owner"]),
    (Shape.IDLE, ["run 6|ok|nothing", "run 7|ok|no commits"]),
    (Shape.SMOOTH, ["draft|ok|written", "send|ok|sent"]),
]


@pytest.mark.parametrize(("shape", "steps"), CASES)
def test_attempts_make_a_shape(shape, steps):
    attempts = [dict(zip(("action", "outcome", "result_detail"), step.split("|"), strict=True)) for step in steps]
    assert shape_of(gather_evidence(CounselRequest(task_summary="x", attempts=attempts))) is shape
