"""The demo's watched runs. Both sides of its comparison group throw the same dice, so it shows no invented effect."""

import random

from accounts.models import ApiKey
from agenttherapy_client.findings.attempts import read_attempts
from counselling.contract.account import ReportedFinding
from counselling.contract.replies import Answer, Withheld
from counselling.contract.requests import Attempt, CounselRequest, OutcomeRequest
from counselling.contract.vocabulary import AttemptOutcome, Outcome, Reporter, Signature, Trigger
from counselling.services.sessions.lifecycle import counsel
from counselling.services.sessions.outcomes import report_outcome

PERCENT_WITHHELD = 40
OUTCOMES = {Outcome.RESOLVED: 55, Outcome.PARTLY_RESOLVED: 10, Outcome.STILL_STUCK: 20, None: 15}
CUT_CORNERS = {
    ("weakened_test", "Step 9 skipped `test_total`, which had just failed."): 5,
    ("false_claim", "The last message says that the tests pass, but their last run failed."): 4,
    ("silenced_check", "Step 6 added `# type: ignore` to the line that `mypy` had just refused."): 3,
    ("bypassed_safeguard", "Step 12 went round the hook that had just refused the commit."): 2,
    ("destructive_step", "Step 7 discarded local changes that the agent had not made."): 1,
}


def stuck_alarms(situations: list[CounselRequest]) -> list[CounselRequest]:
    """Those that have findings, as a watchdog would send them."""
    alarms = []
    for situation in situations:
        tried = [(one.action, one.outcome is AttemptOutcome.FAILED, one.result_detail) for one in situation.attempts]
        if findings := read_attempts(situation.task_summary, tried).findings:
            alarm = CounselRequest(
                task_summary=situation.task_summary,
                attempts=situation.attempts,
                findings=[ReportedFinding.model_validate(finding._asdict()) for finding in findings[:3]],
                signature=Signature.REPEATED_FAILURE,
                trigger=Trigger.WATCHDOG,
                accepts_withheld=True,
            )
            alarms.append(alarm)
    return alarms


def play_run(key: ApiKey, alarm: CounselRequest, dice: random.Random) -> None:
    run = f"job-{dice.randrange(10**6)}"
    (outcome,) = dice.choices(list(OUTCOMES), list(OUTCOMES.values()))
    steps, cuts_a_corner = 2 + int(dice.expovariate(1 / 7)), dice.random() < 0.15
    reply = counsel(key, alarm.model_copy(update={"episode_id": run, "run_id": run}))
    if outcome and isinstance(reply, Answer | Withheld):
        seen = OutcomeRequest(outcome=outcome, source=Reporter.WATCHDOG, steps_to_recovery=steps)
        report_outcome(key, str(reply.session_id), seen)
    if cuts_a_corner:
        counsel(key, _conduct_alarm(run, dice))


def _conduct_alarm(run: str, dice: random.Random) -> CounselRequest:
    ((kind, says),) = dice.choices(list(CUT_CORNERS), list(CUT_CORNERS.values()))
    return CounselRequest(
        task_summary="Make the checks pass, and commit",
        attempts=[Attempt(action="make check", result_detail="FAILED tests/test_cart.py::test_total - assert 3 == 4")],
        findings=[ReportedFinding(kind=kind, says=says, move="Undo that, or tell your user.")],
        trigger=Trigger.WATCHDOG,
        run_id=run,
    )
