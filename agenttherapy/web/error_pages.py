"""The pages for what goes wrong. They quote nothing of the request and need no database."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache

from accounts.refusals import Refusal, Unavailable
from agenttherapy.web import tickets
from agenttherapy.web.forms import for_people
from agenttherapy.web.unsent import Unsent

View = Callable[..., HttpResponseBase]


def page(view: View) -> View:
    """No cache keeps the page, and a refusal that no form shows gets a page of its own."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if "\0" in request.path:  # PostgreSQL cannot even look for it
            raise Http404
        try:
            response = view(request, *args, **kwargs)
        except Unavailable:
            return _unavailable()
        except Refusal as refusal:
            return _problem(refusal.http_status, "That could not be done", for_people(refusal), _is_for_staff(request))
        if isinstance(response, HttpResponseNotAllowed):
            advice = "Nothing was changed. Go back to the page that you came from, and use its form."
            response.content = _problem(405, "That is not a page to open", advice, _is_for_staff(request)).content
        tickets.send_cookie(request, response)
        return response

    return never_cache(guarded)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "If you reached this service under a new host name, its operator has to set AGENT_THERAPY_PUBLIC_URL."
    return _problem(400, "That request could not be read", advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "Your account's role does not allow that. An operator can change your group in the admin."
    return _problem(403, "Not for this account", advice, to_portal=True)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "Check the address. If it led to a session, that may have been erased, or purged for its age."
    return _problem(404, "There is no such page", advice, _is_for_staff(request))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    if unsent := Unsent.of(request):
        return unsent.offer(request, "It had expired, as forms do after a sign-in or without cookies.", 403)
    advice = "Nothing was changed. Go back, reload the page and send the form again. Forms here need cookies."
    return _problem(403, "That form has expired", advice, _is_for_staff(request))


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    advice = "Wait 15 minutes, or ask another operator to delete the access attempt in the admin."
    return _problem(429, "Too many failed sign-ins", advice)


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        return _unavailable()
    return _problem(500, "Something went wrong on our side", "It has been logged. Try again, or tell the operator.")


def _is_for_staff(request: HttpRequest) -> bool:
    return request.path.startswith(("/portal", "/admin"))


def _unavailable() -> HttpResponse:
    return _problem(503, "The database is out of reach", "Try again in a moment. Agents carry on without advice.")


def _problem(status: int, title: str, advice: str, to_portal: bool = False) -> HttpResponse:
    context = {"status": status, "title": title, "advice": advice, "to_portal": to_portal}
    return HttpResponse(render_to_string("site/problem.html", context), status=status)
