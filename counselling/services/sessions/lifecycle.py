"""A counselling session from start to finish: claim, counsel with no transaction open, store."""

import logging
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error as DatabaseError
from prometheus_client import Counter

from accounts.database import release_connection
from accounts.models import ApiKey
from accounts.refusals import RateLimited, Refusal, TermsRequired, Unavailable
from accounts.services import keys, limits, terms
from counselling.contract.replies import Answer, Counselled, OffTopic, Withheld
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Focus
from counselling.counsellor import builtin
from counselling.counsellor.providers.model_counsellor import ModelCounsellor
from counselling.models import Session
from counselling.services.sessions import claim, handing_over, store
from counselling.services.sessions.counsel import brief_for, consult, model_for
from counselling.services.sessions.incoming import Question

# What a session may take beyond the model's deadline before it counts as dead.
LEASE_SECONDS = 5.0
LONGEST_PAUSE_SECONDS = 0.25
SESSIONS = Counter("agenttherapy_sessions", "Sessions answered.", ["counsellor", "fallback"])

logger = logging.getLogger(__name__)


def counsel(key: ApiKey, request: CounselRequest, focus: Focus = Focus.GENERAL) -> Counselled:
    try:
        model = model_for(key, terms.require_acceptance(key))
        return _take_turn(Question.read(key, request, focus), model)
    except (RateLimited, TermsRequired):
        with keys.locked(key) as current:
            limits.count_refusal(current)
        raise


def _take_turn(question: Question, model: ModelCounsellor | None) -> Counselled:
    """It claims again while the episode is busy, and when another request or an erasure has overtaken it."""
    lease = timedelta(seconds=LEASE_SECONDS + (settings.MODEL_DEADLINE_SECONDS if model else 0))
    pause = 0.01
    while question.seconds_waited < settings.MODEL_DEADLINE_SECONDS + 2 * LEASE_SECONDS:
        match claim.take(question, lease):
            case claim.Claimed(session) if answer := _counsel_and_store(question, session, model):
                return answer
            case claim.Repeated(session):
                return store.repeat(question, session)
            case claim.Busy():
                release_connection()
                time.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
            case claim.Capped(episode) if capped := handing_over.at_the_cap(question, episode):
                return capped
            case OffTopic() as reply:
                return reply
    raise Unavailable


def _counsel_and_store(question: Question, session: Session, model: ModelCounsellor | None) -> Answer | Withheld | None:
    try:
        brief = brief_for(question, session)
        result = builtin.counsel(brief)
        if model:
            result = consult(model, brief, result, settings.MODEL_DEADLINE_SECONDS - question.seconds_waited)
        answer = store.save(question, session, result)
    except Refusal:
        raise
    except Exception:
        # With the database away, the lease's end gives the claim back instead.
        with suppress(DatabaseError):
            claim.give_back(session)
        raise
    if answer:
        SESSIONS.labels(result.counsellor, result.fallback_reason).inc()
    fields = {"session": session.pk, "playbooks": result.playbooks, "fallback": result.fallback_reason}
    if isinstance(answer, Withheld):
        fields |= {"playbooks": (), "withheld": True}
    logger.info("session answered" if answer else "session taken over", extra={"fields": fields})
    return answer
