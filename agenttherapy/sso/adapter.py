"""allauth speaks the protocol. From the provider's answer on, the account and the sign-in are ours."""

from typing import Any, NoReturn

import requests
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.contrib import auth
from django.http import HttpRequest
from django.shortcuts import redirect
from requests.adapters import HTTPAdapter

from accounts.refusals import Refusal
from accounts.services import audit, identities
from agenttherapy.config.setting_types import is_https_or_loopback
from agenttherapy.sso.claims import person_in

UNREACHABLE = "The sign-in provider could not be reached. Try again, or tell an operator."
NOT_HTTPS = "The sign-in provider names an address that is not https. Tell an operator."
NOT_ACCEPTED = "The sign-in provider's answer was not accepted. An operator should check the issuer, client and secret."
DECLINED = "The sign-in was cancelled, or the provider refused it."
RAN_OUT = "That sign-in has run out, or began in another browser. Start it again."


class SignInFailed(Exception):
    def __init__(self, message: str, status: int, onward: str | None = None) -> None:
        super().__init__(message)
        self.message, self.status, self.onward = message, status, onward


class _LoopbackOnly(HTTPAdapter):
    """allauth trusts TLS in place of the token's signature, so every address that discovery names must have it."""

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        if not is_https_or_loopback(request.url or ""):
            raise SignInFailed(NOT_HTTPS, 502)
        return super().send(request, *args, **kwargs)


class StaffAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_requests_session(self) -> requests.Session:
        session: requests.Session = super().get_requests_session()
        session.mount("http://", _LoopbackOnly())
        return session

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        said, onward = sociallogin.account.extra_data, sociallogin.state.get("next")
        person = person_in(said.get("id_token", {}), said["userinfo"])
        if person is None:
            raise SignInFailed(NOT_ACCEPTED, 502, onward)
        if request.user.is_authenticated:
            auth.logout(request)
        try:
            account = identities.admit(*person)
        except Refusal as refusal:
            raise SignInFailed(refusal.message, refusal.http_status, onward) from None
        request.session.clear_expired()
        audit.record(account, audit.Action.SIGNED_IN)
        auth.login(request, account, "django.contrib.auth.backends.ModelBackend")
        raise ImmediateHttpResponse(redirect(onward or "portal:dashboard"))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, *, exception: Exception | None, extra_context: Any, **_: Any
    ) -> NoReturn:
        state = extra_context.get("state")
        if state is None:
            raise SignInFailed(RAN_OUT, 400)
        if exception is None:
            raise SignInFailed(DECLINED, 403, state.get("next"))
        is_away = isinstance(exception, requests.ConnectionError | requests.Timeout)
        raise SignInFailed(UNREACHABLE if is_away else NOT_ACCEPTED, 502, state.get("next")) from exception
