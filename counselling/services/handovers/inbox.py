"""The hand-overs that wait for a person. Urgent ones stand alone; a fleet stuck on one known cause is one entry."""

from collections import Counter
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, Max, OuterRef, Q, QuerySet, Subquery, When

from accounts.models import ApiKey
from counselling.contract.vocabulary import Cause, Outcome
from counselling.models import Handover, OutcomeReport


class Entry(NamedTuple):
    latest: Handover
    size: int = 1
    resolved: int = 0  # how many of a waiting group's agents have got past it by themselves


def handovers(*, handled: bool) -> QuerySet[Handover]:
    return Handover.objects.filter(handled_at__isnull=not handled)


def described(chosen: QuerySet[Handover]) -> QuerySet[Any]:
    """Each has `outcome_since`: the last that was reported in its episode after it was filed, or None."""
    since = OutcomeReport.objects.filter(session__episode=OuterRef("episode"), created_at__gt=OuterRef("created_at"))
    outcome = Subquery(since.order_by("-pk").values("standing_outcome")[:1])
    return chosen.select_related("key", "episode", "webhook").annotate(outcome_since=outcome)


def outcome_since(handover: Handover) -> str | None:
    outcome: str | None = (
        described(Handover.objects.filter(pk=handover.pk)).values_list("outcome_since", flat=True).first()
    )
    return outcome


def urgent(*, handled: bool) -> QuerySet[Any]:
    """Issued keys' first, since anyone can register a key and call its request urgent."""
    return described(handovers(handled=handled).exclude(urgency="")).order_by("-key__issued", "-urgency", "-pk")


def groups(*, handled: bool) -> QuerySet[Any]:
    """Those that are not urgent. Each has its `size` and the id of its `latest` hand-over."""
    alone = Case(When(cause=Cause.UNKNOWN, then=F("pk")))
    grouped = handovers(handled=handled).filter(urgency="").values("key", "cause", alone=alone)
    return grouped.annotate(size=Count("pk"), latest=Max("pk")).order_by("-latest")


def entries(shown: list[dict[str, Any]], *, handled: bool) -> list[Entry]:
    latest = described(Handover.objects.all()).in_bulk(group["latest"] for group in shown)
    waiting = handovers(handled=False).filter(urgency="", key__in=[] if handled else [group["key"] for group in shown])
    resolved = Counter(described(waiting).filter(outcome_since=Outcome.RESOLVED).values_list("key", "cause"))
    return [
        Entry(latest[group["latest"]], group["size"], resolved[group["key"], group["cause"]])
        for group in shown
        if group["latest"] in latest
    ]


def with_cause(key: ApiKey, cause: str) -> QuerySet[Handover]:
    return Handover.objects.filter(key=key, cause=cause)


def on_the_same_obstacle(handover: Handover) -> QuerySet[Any]:
    """The others that one answer might serve: with the same error, or in its group. An urgent one stands alone.

    One `is_alike` if it has the same error, under the same key or an issued one. Anyone may hold any other key, and
    could send a common error just to be told the answer.
    """
    nothing = Q(pk__in=())
    same_error = Q(cause=handover.cause, failure_hash=handover.failure_hash) if handover.failure_hash else nothing
    same_group = nothing if handover.cause == Cause.UNKNOWN else Q(key=handover.key_id, cause=handover.cause)
    waiting = handovers(handled=False).filter(urgency="", key__stateless=False, key__revoked_at=None)
    others = waiting.filter(nothing if handover.urgency else same_error | same_group).exclude(pk=handover.pk)
    is_alike = same_error & (Q(key=handover.key_id) | Q(key__issued=True))
    return others.annotate(is_alike=Case(When(is_alike, then=True), default=False))
