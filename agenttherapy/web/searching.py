"""Search boxes are sent by POST, so that a whole key pasted into one never reaches an address or a proxy's log."""

import re

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.services import tokens
from accounts.services.keys import PREFIX_LENGTH
from counselling.contract.fields import clean
from counselling.services import pasted


def to_results(request: HttpRequest) -> HttpResponse:
    query = request.POST.copy()
    query.pop("csrfmiddlewaretoken", None)
    query["q"] = without_secret(request.POST.get("q", ""))
    return redirect(f"{request.path}?{query.urlencode()}")


def without_secret(typed: str) -> str:
    """Of a whole key or token, only the start is stored."""
    if (start := typed.find(tokens.TOKEN_START)) >= 0:
        return typed[start:][: tokens.PREFIX_LENGTH]
    key = pasted.key_in(clean(typed))
    return key[:PREFIX_LENGTH] if key else typed


def holds(field: str, phrase: str) -> Q:
    """SQLite runs a regular expression in Python, so LIKE first sifts by the longest run of plain letters."""
    sieve = max(re.findall(r"[!-~]*", phrase), key=len)
    sifted = Q(**{f"{field}__icontains": sieve})
    return sifted if sieve == phrase else sifted & Q(**{f"{field}__iregex": _as_pattern(phrase)})


def _as_pattern(text: str) -> str:
    """Unlike LIKE, a regular expression ignores case beyond ASCII on SQLite too."""
    return r"\s+".join(map(re.escape, text.split()))
