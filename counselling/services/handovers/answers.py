"""What staff do with a hand-over: answer it, or close it unanswered. Either happens once."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from accounts.database import writing
from accounts.models import ApiKey
from accounts.refusals import Conflict, NotFound
from accounts.services import audit
from agenttherapy_client.redaction import redact
from counselling.contract.handovers import AnswerRequest
from counselling.models import Handover


def answer(staff: User, handover: Handover, given: AnswerRequest, also: QuerySet[Handover] | None = None) -> int:
    """Answers it, and those of `also` that can still take an answer. Returns how many that makes."""
    if handover.key.stateless:
        raise Conflict("Its key is stateless, so no answer can be kept for it. It can only be closed.")
    now, row = timezone.now(), Handover.objects.filter(pk=handover.pk)
    changes = {"answer": redact(given.text), "answered_at": now, "handled_at": now}
    with writing():
        if not row.filter(handled_at=None).update(**changes):
            raise _too_late(row.first())
        # PostgreSQL checks again after a wait only the conditions on the row itself, so the join stays in a subquery.
        others = Handover.objects.none() if also is None else also.filter(key__stateless=False)
        count = 1 + Handover.objects.filter(pk__in=others.values("pk"), handled_at=None).update(**changes)
        audit.record(staff, audit.Action.ANSWERED, handover, count if count > 1 else None)
    handover.refresh_from_db(fields=list(changes))
    return count


def close(staff: User, chosen: QuerySet[Handover], key: ApiKey | None = None) -> int:
    """Returns how many were still waiting."""
    with writing():
        count = chosen.filter(handled_at=None).update(handled_at=timezone.now())
        if count:
            audit.record(staff, audit.Action.HANDLED, key, count)
    return count


def _too_late(current: Handover | None) -> Conflict | NotFound:
    if current is None:
        return NotFound("That hand-over has been deleted.")
    return Conflict(f"That hand-over has been {current.state} already, so this answer was not sent.")
