"""Switching the comparison group on and off. It is part of the data handling that key holders are told of."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from accounts.database import writing
from accounts.models import ComparisonGroup
from accounts.services import audit


def history() -> QuerySet[ComparisonGroup]:
    """Newest first."""
    return ComparisonGroup.objects.order_by("-pk")


def percent() -> int:
    """0 while it is off."""
    return history().values_list("percent", flat=True).first() or 0


def set_percent(staff: User, share: int) -> None:
    chosen = ComparisonGroup(percent=share)
    chosen.full_clean()
    with writing():
        before = percent()
        if chosen.percent == before:
            return
        chosen.save()
        turned_on = audit.Action.CHANGED if before else audit.Action.SWITCHED_ON
        audit.record(staff, turned_on if chosen.percent else audit.Action.SWITCHED_OFF, chosen)
