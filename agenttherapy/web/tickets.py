"""Carrying a key from a form to a page that can be reloaded, with nothing stored on the server.

The address holds it in an encrypted ticket, and a cookie holds what opens it.
Neither is of use alone, and a ticket lasts an hour.
"""

import base64
import json
import secrets
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.crypto import salted_hmac

COOKIE = "opens_tickets"
PARAMETER = "ticket"
LIFETIME_SECONDS = 3600
_NEW_COOKIE = "agenttherapy.new_ticket_cookie"


def write(request: HttpRequest, **contents: Any) -> str:
    if not request.COOKIES.get(COOKIE):
        request.COOKIES[COOKIE] = request.META[_NEW_COOKIE] = secrets.token_urlsafe(32)
    return _cipher(request).encrypt(json.dumps(contents).encode()).decode()


def read(request: HttpRequest, ticket: str) -> dict[str, Any]:
    """Empty if it is another browser's, too old or damaged."""
    try:
        return dict(json.loads(_cipher(request).decrypt(ticket.encode(), LIFETIME_SECONDS)))
    except InvalidToken:
        return {}


def address(request: HttpRequest, view: str, **contents: Any) -> str:
    return reverse(view, query={PARAMETER: write(request, **contents)})


def in_address(request: HttpRequest) -> dict[str, Any]:
    return read(request, request.GET.get(PARAMETER, ""))


def send_cookie(request: HttpRequest, response: HttpResponseBase) -> None:
    if value := request.META.get(_NEW_COOKIE):
        response.set_cookie(COOKIE, value, secure=settings.BEHIND_TLS, httponly=True, samesite="Lax")


def forget(response: HttpResponseBase) -> None:
    """No ticket of this browser opens again."""
    response.delete_cookie(COOKIE, samesite="Lax")


def _cipher(request: HttpRequest) -> Fernet:
    derived = salted_hmac("agenttherapy.tickets", request.COOKIES.get(COOKIE, ""), algorithm="sha256")
    return Fernet(base64.urlsafe_b64encode(derived.digest()))
