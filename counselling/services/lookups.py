"""Finding text in a column whatever its case and spacing, alike on SQLite and PostgreSQL."""

import re

from django.db.models import Q


def holds(field: str, phrase: str) -> Q:
    """SQLite runs a regular expression in Python, so LIKE first sifts by the longest run of plain letters."""
    sieve = max(re.findall(r"[!-~]*", phrase), key=len)
    sifted = Q(**{f"{field}__icontains": sieve})
    return sifted if sieve == phrase else sifted & Q(**{f"{field}__iregex": _as_pattern(phrase)})


def _as_pattern(text: str) -> str:
    """Unlike LIKE, a regular expression ignores case beyond ASCII on SQLite too."""
    return r"\s+".join(map(re.escape, text.split()))
