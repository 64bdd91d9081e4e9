"""Step 2, with no transaction open: brief the counsellor, and ask the model if consent and the budget allow."""

import threading
from dataclasses import replace
from functools import cache

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from accounts.database import release_connection, writing
from accounts.models import Acceptance, ApiKey
from accounts.services import terms
from agenttherapy_client.findings.finding import CONDUCT_KINDS
from counselling.contract.advice import Advice
from counselling.contract.vocabulary import Cause, Focus, State
from counselling.counsellor.brief import Brief, Counsel, EarlierSession
from counselling.counsellor.providers.model_counsellor import ModelCounsellor
from counselling.models import Episode, ModelBudget, Session
from counselling.services.house.playbooks import active_playbooks
from counselling.services.sessions.incoming import Question
from counselling.services.stored_text import stored_request

_building = threading.Lock()
_model = cache(ModelCounsellor)


def brief_for(question: Question, session: Session) -> Brief:
    earlier = earlier_sessions(question, session.episode, before=session.number)
    advised = tuple(each for each in earlier if not each.withheld)
    return Brief(question.request, Focus(session.focus), advised, active_playbooks())


def earlier_sessions(question: Question, episode: Episode, before: int) -> tuple[EarlierSession, ...]:
    if before == 1:
        return ()
    sessions = Session.answered.filter(episode=episode, number__lt=before).select_related("transcript")
    return tuple(_recall(session, question) for session in sessions.order_by("number"))


def configured_model() -> ModelCounsellor | None:
    if not settings.MODEL_PROVIDER:
        return None
    with _building:
        return _model(settings.MODEL_PROVIDER, settings.MODEL_DEADLINE_SECONDS, settings.MODEL_CONCURRENCY)


def model_for(key: ApiKey, acceptance: Acceptance) -> ModelCounsellor | None:
    consented = acceptance.model_provider == terms.model_provider()
    return configured_model() if consented and key.may_use_model_and_webhooks else None


def consult(model: ModelCounsellor, brief: Brief, builtin: Counsel, seconds_left: float) -> Counsel:
    if any(finding.kind in CONDUCT_KINDS for finding in builtin.findings) and not brief.request.signature:
        return builtin  # What a conduct alarm saw is certain, and lies in contents that no model is shown.
    if seconds_left <= 0:
        return replace(builtin, fallback_reason="deadline")
    if not take_from_budget():
        return replace(builtin, fallback_reason="budget")
    release_connection()
    return model.improve(brief, builtin, seconds_left)


def take_from_budget() -> bool:
    today = timezone.localdate()
    with writing():
        ModelBudget.objects.bulk_create([ModelBudget(day=today)], ignore_conflicts=True)
        within_budget = ModelBudget.objects.filter(day=today, calls__lt=settings.MODEL_CALLS_PER_DAY)
        return bool(within_budget.update(calls=F("calls") + 1))


def _recall(session: Session, question: Question) -> EarlierSession:
    # Some clients use one episode for many users, so text crosses over only within one task.
    transcript = getattr(session, "transcript", None) if session.task_hash == question.task_hash else None
    return EarlierSession(
        state=State(session.state),
        cause=Cause(session.cause),
        playbooks=tuple(session.playbooks),
        plan_number=session.plan_number,
        request=stored_request(transcript.request) if transcript else None,
        advice=Advice.model_validate(transcript.answer) if transcript else None,
        withheld=session.withheld,
    )
