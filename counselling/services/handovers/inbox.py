"""The hand-overs that wait for a person. Urgent ones stand alone; a fleet stuck on one known cause is one entry."""

from collections import Counter
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, Max, OuterRef, QuerySet, Subquery, When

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
