"""Taking background work so that one worker has it at a time."""

from datetime import timedelta
from typing import TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from accounts.database import writing
from counselling.models import DueWork

LEASE = timedelta(seconds=30)

WorkT = TypeVar("WorkT", bound=DueWork)


def take_due(work: QuerySet[WorkT], first: tuple[str, ...] = ()) -> WorkT | None:
    """The next due row, by `first` and then by age. It falls due again after the lease unless `due_at` is moved."""
    while row := work.filter(work.model.is_due(timezone.now())).order_by(*first, "due_at").first():
        if renew(work, row):
            return row
    return None


def renew(work: QuerySet[WorkT], row: WorkT) -> bool:
    """False if another worker has the row by now."""
    until = timezone.now() + LEASE
    with writing():
        renewed = work.filter(pk=row.pk, due_at=row.due_at).update(due_at=until)
    row.due_at = until
    return bool(renewed)
