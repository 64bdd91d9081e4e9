"""The hand-overs that wait for a person, grouped so that a fleet stuck on one thing is one entry."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from accounts.database import writing
from accounts.models import ApiKey
from accounts.services import audit
from counselling.models import Handover


def handovers(*, handled: bool) -> QuerySet[Handover]:
    return Handover.objects.filter(handled_at__isnull=not handled)


def groups(*, handled: bool) -> QuerySet[Any]:
    """Each has its `size` and the id of its `latest` hand-over."""
    grouped = handovers(handled=handled).values("key", "cause")
    return grouped.annotate(size=Count("pk"), latest=Max("pk")).order_by("-latest")


def with_latest(shown: list[dict[str, Any]]) -> list[tuple[Handover, int]]:
    latest = Handover.objects.select_related("episode__key", "webhook").in_bulk(group["latest"] for group in shown)
    return [(latest[group["latest"]], group["size"]) for group in shown if group["latest"] in latest]


def group(key: ApiKey, cause: str) -> QuerySet[Handover]:
    return Handover.objects.filter(key=key, cause=cause)


def mark_handled(staff: User, chosen: QuerySet[Handover], key: ApiKey | None = None) -> int:
    with writing():
        count = chosen.filter(handled_at=None).update(handled_at=timezone.now())
        audit.record(staff, audit.Action.HANDLED, key, count)
    return count
