"""Search boxes are sent by POST, so that a whole key pasted into one never reaches an address or a proxy's log."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.services.keys import PREFIX_LENGTH
from counselling.contract.fields import clean
from counselling.services import pasted


def to_results(request: HttpRequest) -> HttpResponse:
    query = request.POST.copy()
    query.pop("csrfmiddlewaretoken", None)
    query["q"] = without_secret(request.POST.get("q", ""))
    return redirect(f"{request.path}?{query.urlencode()}")


def without_secret(typed: str) -> str:
    """Of a whole key, only the start is stored."""
    key = pasted.key_in(clean(typed))
    return key[:PREFIX_LENGTH] if key else typed
