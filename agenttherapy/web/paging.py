"""Pages of a long list, without counting it."""

import re
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict

PAGE_SIZE = 25


@dataclass
class Page:
    rows: list[Any]
    previous: int | None
    next: int | None


def page_of(rows: QuerySet[Any], parameters: QueryDict, size: int = PAGE_SIZE) -> Page:
    """A page past the end gives the first, as an empty one would claim that the whole list is empty."""
    asked = parameters.get("page", "")
    number = int(asked) if re.fullmatch(r"[1-9][0-9]{0,5}", asked) else 1
    found = list(rows[(number - 1) * size : number * size + 1])
    if number > 1 and not found:
        return page_of(rows, QueryDict(), size)
    return Page(found[:size], number - 1 or None, number + 1 if len(found) > size else None)
