"""After a start, asks the model about one made-up case, and tells the operator how that went."""

import threading
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from counselling.contract.requests import CounselRequest
from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief
from counselling.evaluation.fallbacks import explained
from counselling.services.dashboard_figures import Period
from counselling.services.sessions.counsel import configured_model

# A server that is restarted in a loop then pays for no calls, and a model that starts beside it has time to load.
UNATTENDED_WAIT_SECONDS = 60
DAYS = 7
_CASE = {
    "task_summary": "Make the weekly report script run again.",
    "attempts": [{"action": "python report.py", "result_detail": "KeyError: 'week_start'"}] * 3,
}


def start(tell: Callable[[str], object], *, on_a_terminal: bool) -> threading.Timer | None:
    """Returns at once. Neither serving nor stopping waits for the check."""
    if not (settings.MODEL_PROVIDER and settings.MODEL_CHECK and settings.MODEL_CALLS_PER_DAY):
        return None
    timer = threading.Timer(0 if on_a_terminal else UNATTENDED_WAIT_SECONDS, _check, [tell])
    timer.daemon = True
    timer.start()
    return timer


def _check(tell: Callable[[str], object]) -> None:
    tell(_verdict())
    try:
        tally = Period(DAYS).tally()
    finally:
        connection.close()
    fell_back = tally.fallbacks.total()
    if asked := tally.model["answers"] + fell_back:
        reasons = "".join(f", {reason} {count}" for reason, count in tally.fallbacks.most_common())
        tell(f"Model check: in {DAYS} days, built-in advice stood in for {fell_back} of {asked}{reasons}.")


def _verdict() -> str:
    model = configured_model()
    assert model
    brief = Brief(CounselRequest.model_validate(_CASE))
    counsel = model.improve(brief, builtin.counsel(brief), model.deadline_seconds)
    subject = f"Model check: {model.provider.model} at {model.provider.name}"
    if counsel.fallback_reason:
        why = explained(counsel.fallback_reason, counsel.fallback_detail, model.provider)
        return f"{subject} gave no usable answer to a made-up case: {why}"
    return f"{subject} answered a made-up case in {counsel.model_ms / 1000:.1f} s. `evaluate` measures its advice."
