"""A month of made-up use. Requests go through the real services; only their dates are moved back afterwards."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import F
from django.utils import timezone

from accounts.models import Acceptance, ApiKey, TermsVersion
from accounts.refusals import RateLimited
from accounts.services import comparison_group, issuing, keys, publishing, staff, terms
from agenttherapy.management import demo_watchdog
from agenttherapy.server.startup import prepared_database
from counselling.contract.handovers import AnswerRequest
from counselling.contract.replies import Answer
from counselling.contract.requests import Attempt, CounselRequest, OutcomeRequest
from counselling.contract.vocabulary import Cause, Outcome
from counselling.counsellor import builtin
from counselling.evaluation.labelled import OWN_CASES, read_cases
from counselling.models import Episode, Handover, HousePlaybook, OutcomeReport, Review, Session, Transcript
from counselling.services.handovers import answers
from counselling.services.house import authoring
from counselling.services.privacy import deletions
from counselling.services.review import reviews
from counselling.services.sessions.lifecycle import counsel
from counselling.services.sessions.outcomes import report_outcome

DAYS = 30
RECURRING = 9
OWN_FAILURES = [
    ("Sign the nightly release", "release sign dist/app.tar.gz", "signer: signing queue full, job rejected"),
    ("Load the pricing fixtures", "fixturectl load pricing", "fixturectl: ledger snapshot is sealed for this quarter"),
    ("Reserve a test device", "devicefarm claim pixel", "claim declined: bench 10.20.4.17 is in quarantine"),
    ("Publish the handbook", "docpush /home/builder/handbook", "docpush: the style board has not stamped this page"),
]
OUTCOMES = {Outcome.RESOLVED: 50, Outcome.PARTLY_RESOLVED: 8, Outcome.STILL_STUCK: 16, Outcome.ABANDONED: 4, None: 26}


def fill() -> None:
    with prepared_database():
        password = staff.create_first_operator() or ""
    operator, dice = User.objects.get(), random.Random(1)
    fleet = _keys(operator)
    _write_playbook(operator)
    builtin.warm_up()
    cases = read_cases(OWN_CASES)
    # As in a real team, a few failures keep coming back.
    recurring = dice.sample([case.request for case in cases if case.expect.cause], RECURRING)
    situations = [case.request for case in cases] + [*recurring, *(_repeated(*each) for each in OWN_FAILURES)] * 12
    alarms = demo_watchdog.stuck_alarms(situations)
    comparison_group.set_percent(operator, demo_watchdog.PERCENT_WITHHELD)
    comparison_group.history().update(created_at=timezone.now() - timedelta(DAYS))
    for days_ago in reversed(range(DAYS)):
        ApiKey.objects.update(counted_sessions=0)
        for moment in _moments(days_ago, dice):
            with _moved_back_to(moment):
                _play_episode(dice.choice(fleet), dice.choice(situations), dice)
                demo_watchdog.play_run(dice.choice(fleet), dice.choice(alarms), dice)
    _starve_a_key(recurring)
    _answer_most_handovers(operator, dice)
    _do_staff_work(operator)
    print(f"The demo has {Session.objects.count()} made-up sessions.\n{staff.sign_in_details(password)}")


def _keys(operator: User) -> list[ApiKey]:
    names = ("nightly CI", "release bot", "support assistant", "dependency updater", "payroll agent")
    fleet = [ApiKey(name=name, requests_per_minute=1000, sessions_per_day=1000) for name in names]
    fleet[0].ask_only = fleet[-1].stateless = True
    for key in fleet:
        keys.authenticate(issuing.issue(operator, key, accept_terms=True))
    return fleet


def _write_playbook(operator: User) -> None:
    playbook = HousePlaybook(
        title="Signing queue full",
        phrases="signing queue full",
        cause=Cause.SERVICE_UNAVAILABLE,
        summary="The release signer takes two jobs at a time, and nightly builds fill it.",
        plan="Use the staging signer: `release sign --staging`.\nSay in your report that the build is staging-signed.",
    )
    authoring.save(operator, playbook)


def _repeated(task: str, action: str, error: str) -> CounselRequest:
    return CounselRequest(task_summary=task, attempts=[Attempt(action=action, result_detail=error)] * 3)


def _moments(days_ago: int, dice: random.Random) -> list[datetime]:
    """When that day's episodes began. Weekends are quiet, and use grows over the month."""
    now = timezone.now()
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days_ago)
    count = dice.randint(2, 4) if midnight.weekday() > 4 else dice.randint(5, 8) + (DAYS - days_ago) // 6
    return sorted(midnight + min(now - midnight, timedelta(1)) * dice.random() for _ in range(count))


@contextmanager
def _moved_back_to(moment: datetime) -> Iterator[None]:
    began = timezone.now()
    yield
    for model in (Episode, Session, Transcript, OutcomeReport, Handover):
        model.objects.filter(created_at__gte=began).update(created_at=F("created_at") - (began - moment))


def _play_episode(key: ApiKey, situation: CounselRequest, dice: random.Random) -> None:
    """Asks until the agent is no longer stuck, or meets the cap."""
    run = f"job-{dice.randrange(10**6)}"
    request = situation.model_copy(update={"request_id": None, "episode_id": run, "run_id": run})
    while isinstance(answer := counsel(key, request), Answer):
        (outcome,) = dice.choices(list(OUTCOMES), list(OUTCOMES.values()))
        if outcome and answer.escalation.required_now:
            outcome = Outcome.ESCALATED_TO_HUMAN
        if outcome:
            report_outcome(key, str(answer.session_id), OutcomeRequest(outcome=outcome))
        if outcome is not Outcome.STILL_STUCK:
            return


def _starve_a_key(situations: list[CounselRequest]) -> None:
    key, secret = keys.register("laptop experiment", stateless=False, framework="langchain", address="demo")
    terms.accept(keys.authenticate(secret), terms.current().version, Acceptance.By.DEVELOPER)
    for situation in situations:
        with suppress(RateLimited):
            counsel(key, situation)


def _answer_most_handovers(operator: User, dice: random.Random) -> None:
    for handover in Handover.objects.filter(created_at__lt=timezone.now() - timedelta(4), key__stateless=False):
        if dice.random() < 0.8:
            answers.answer(operator, handover, AnswerRequest(text="A made-up answer: leave that step to us."))
            then = handover.created_at + timedelta(minutes=min(dice.lognormvariate(3, 1.2), 24 * 60))
            Handover.objects.filter(pk=handover.pk).update(answered_at=then, handled_at=then)


def _do_staff_work(operator: User) -> None:
    answers.close(operator, Handover.objects.filter(created_at__lt=timezone.now() - timedelta(4)))
    for session in reviews.queue().reverse()[:6]:
        reviews.record(operator, session, Review.Verdict.TOO_GENERAL, "A made-up review, to show how one looks.")
    current = terms.current()
    text = f"{current.text}\n9. Shared keys\n\nA key that the operator issued may be shared only within one team."
    publishing.save_draft(operator, TermsVersion(version="shared-keys", summary=current.summary, text=text))
    why = "I made this key on a laptop that has since been wiped."
    deletions.file_request("name", "laptop experiment", contact="someone@example.com", explanation=why, address="demo")
