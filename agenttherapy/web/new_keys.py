"""Forms that make a key. Each carries its key from the start, in a ticket, so sending it twice shows the same one."""

from collections.abc import Callable

from django.db import IntegrityError
from django.http import HttpRequest

from accounts.refusals import Refusal
from accounts.services import keys
from agenttherapy.web import tickets


def reserve(request: HttpRequest) -> str:
    """For the form's `reserved` field."""
    return tickets.write(request, reserved=keys.new_secret())


def make_once(request: HttpRequest, make: Callable[[str], object]) -> str:
    secret: str = tickets.read(request, request.POST.get("reserved", "")).get("reserved") or keys.new_secret()
    try:
        if not keys.is_taken(secret):
            make(secret)
    except (IntegrityError, Refusal):
        # The same form, sent a moment earlier, may have got there first.
        if not keys.is_taken(secret):
            raise
    return secret
