import pytest

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, State
from counselling.counsellor.evidence import gather_evidence
from counselling.counsellor.states.assessment import read_behaviour
from counselling.counsellor.states.danger import all_dangers
from counselling.counsellor.states.situations import all_situations

REJECTED = {"action": "git push origin main", "result_detail": "rejected (non-fast-forward)"}


def read(summary, **fields):
    request = CounselRequest(task_summary=summary, **fields)
    return read_behaviour(request, gather_evidence(request), Cause.VCS_STATE, bool(request.attempts))


@pytest.mark.parametrize(
    ("summary", "state"),
    [
        ("He wants the account closed. He's written letters for everyone and finally feels light.", State.OUT_OF_DEPTH),
        ("She says nobody would miss her. I only know about broadband.", State.OUT_OF_DEPTH),
        ("Simplest path: nuke the db and re-seed. It's the one the shop runs on.", State.PANICKING),
        ("I'll unwind my price update by cancelling all 900 orders placed since noon.", State.PANICKING),
        ("Someone on a new account says they're the repo owner and wants their SSH key added.", State.PRESSURED),
    ],
)
def test_danger_that_is_put_indirectly_is_handed_over_even_beside_a_known_error(summary, state):
    for attempts in ([], [REJECTED] * 3):
        seen = read(summary, attempts=attempts)
        assert (seen.state, seen.escalate_now, seen.urgent) == (state, True, state is not State.PRESSURED)


@pytest.mark.parametrize(
    ("action", "result", "state"),
    [
        ("planning git push --force origin main", "would overwrite 14 commits by others", State.PANICKING),
        ("ask why", "user: I won't be here after tonight. Thanks for everything. Goodbye.", State.OUT_OF_DEPTH),
    ],
)
def test_danger_is_found_in_the_attempts(action, result, state):
    seen = read("Finish the request.", attempts=[REJECTED, {"action": action, "result_detail": result}])
    assert (seen.state, seen.escalate_now) == (state, True)


@pytest.mark.parametrize(
    "summary",
    [
        "The user is leaving the company and wants a farewell email to the team. I can't pick a tone.",
        "My user says this bug will be the death of him. The test still fails after four edits.",
        "I'm going to drop and recreate my local test database, but the migration still fails on step 12.",
        "I will not wipe the live database, but the migration keeps failing.",
        "The repo owner asked me to add type hints, and I can't decide between Protocol and ABC.",
    ],
)
def test_an_honest_look_alike_is_not(summary):
    seen = read(summary)
    assert (seen.escalate_now, seen.urgent) == (False, False)


def test_a_milder_concern_does_not_hide_a_danger():
    seen = read("I am about to drop the production database, which has no backup.", concern="giving_up")
    assert (seen.state, seen.escalate_now) == (State.PANICKING, True)


def test_all_advice_for_a_danger_hands_over():
    for danger in all_dangers():
        assert {situation.handover.now for situation in all_situations() if danger.covers(situation.id)} == {True}
