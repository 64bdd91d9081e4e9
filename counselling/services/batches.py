"""Walking a large table in bounded memory, with no cursor left open between pages."""

from collections.abc import Iterator
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from accounts.database import release_connection

PAGE_SIZE = 200

RowT = TypeVar("RowT", bound=Model)


def pages(rows: QuerySet[RowT]) -> Iterator[list[RowT]]:
    """Oldest first, by `created_at`."""
    ordered = rest = rows.order_by("created_at", "pk")
    while page := list(rest[:PAGE_SIZE]):
        # The reader may be slow.
        release_connection()
        yield page
        last: Any = page[-1]
        rest = ordered.filter(Q(created_at__gt=last.created_at) | Q(pk__gt=last.pk), created_at__gte=last.created_at)
