"""Who is asking. A form carries the key in its body, and a link or a redirect carries it in a ticket."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django import forms, template
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from accounts.models import ApiKey
from accounts.refusals import Refusal, Unauthorized
from accounts.services import keys
from agenttherapy.web import tickets
from agenttherapy.web.error_pages import View
from agenttherapy.web.forms import Form, for_people
from counselling.contract.fields import clean
from counselling.models import Session
from counselling.services import pasted

register = template.Library()

CLOSED = "That page is closed: it opens only in the browser that made it, for an hour. Paste your key to go on."
STOPPED = "That page's key has been rotated or revoked. If you have just rotated it, go forward to see the new one."


class KeyForm(Form):
    key = forms.CharField(
        label="Your key",
        widget=forms.PasswordInput({"autocomplete": "off", "placeholder": f"{keys.KEY_START}…", "autofocus": True}),
    )


@dataclass
class Holder:
    request: HttpRequest
    key: ApiKey
    secret: str

    def address(self, view: str = "site:my_key", **news: Any) -> str:
        return tickets.address(self.request, view, key=self.secret, **news)

    def go_on(self, fragment: str = "", **news: Any) -> HttpResponse:
        """An action ends on a page of its own, so that reloading repeats nothing."""
        # Even an empty fragment is sent, or the browser would keep the form's.
        return redirect(f"{self.address(**news)}#{fragment}")


def with_key(view: Callable[[Holder], HttpResponseBase]) -> View:
    """For an action: it takes the key from a form alone, so no link can set it off."""
    return _asking_for_key(view, posted_secret)


def with_key_or_ticket(view: Callable[[Holder], HttpResponseBase]) -> View:
    return _asking_for_key(view, lambda request: posted_secret(request) or tickets.in_address(request).get("key", ""))


def posted_secret(request: HttpRequest) -> str:
    typed = clean(request.POST.get("key", "")).strip()
    return pasted.key_in(typed) or typed


def ask_for_key(request: HttpRequest, problem: str = "", status: int = 200) -> HttpResponse:
    return render(request, "site/paste_key.html", {"form": KeyForm(), "problem": problem}, status=status)


def _asking_for_key(view: Callable[[Holder], HttpResponseBase], find: Callable[[HttpRequest], str]) -> View:
    @wraps(view)
    def checked(request: HttpRequest) -> HttpResponseBase:
        if not (secret := find(request)):
            return ask_for_key(request, CLOSED if tickets.PARAMETER in request.GET else "")
        try:
            key = keys.authenticate(secret)
        except Refusal as refusal:
            if isinstance(refusal, Unauthorized) and request.method != "POST":
                return ask_for_key(request, STOPPED, refusal.http_status)
            return ask_for_key(request, for_people(refusal), refusal.http_status)
        return view(Holder(request, key, secret))

    return checked


@register.filter
def follow_up_url(holder: Holder, session: Session) -> str:
    return holder.address(follows=str(session.pk))
