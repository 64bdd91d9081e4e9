"""To the provider and back."""

import logging
from functools import wraps

import requests
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.providers.openid_connect import views as protocol
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET

from accounts.services import limits
from agenttherapy.config.setting_types import is_https_or_loopback
from agenttherapy.portal.access import SignIn, SignInForm
from agenttherapy.sso.adapter import NOT_ACCEPTED, NOT_HTTPS, UNREACHABLE, SignInFailed
from agenttherapy.web.error_pages import View, page

# Each start stores a session and calls the provider. An office may share one address.
STARTS_PER_HOUR = 600

logger = logging.getLogger(__name__)


def _step(view: View) -> View:
    """A failure leads back to the sign-in page, which says why and keeps where the person was going."""

    @wraps(view)
    def guarded(request: HttpRequest, provider_id: str) -> HttpResponseBase:
        try:
            return view(request, provider_id)
        except SignInFailed as failure:
            return _failed(request, failure)
        except (requests.ConnectionError, requests.Timeout):
            return _failed(request, SignInFailed(UNREACHABLE, 502))
        except (requests.RequestException, KeyError, ValueError):  # what answered is no OpenID provider
            return _failed(request, SignInFailed(NOT_ACCEPTED, 502))

    return page(require_GET(guarded))


@_step
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    """A link leads here, not a form: the content security policy lets no form's redirect leave this site."""
    limits.count_for_address("sso", request.META.get("REMOTE_ADDR", ""), STARTS_PER_HOUR, "sign-ins")
    provider = get_adapter().get_provider(request, provider_id)
    to_provider: HttpResponse = provider.redirect(request, "login", next_url=_onward(request))
    if not is_https_or_loopback(to_provider["Location"]):
        raise SignInFailed(NOT_HTTPS, 502)
    return to_provider


finish = _step(protocol.callback)


def _onward(request: HttpRequest) -> str:
    """A path, or a whole address on this site."""
    address = request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(address, request.get_host(), request.is_secure())
    return address if is_ours and address.startswith(("/", "http://", "https://")) else ""


def _failed(request: HttpRequest, failure: SignInFailed) -> HttpResponse:
    if failure.status >= 500:
        logger.warning("single sign-on failed", exc_info=True)
    context = {"form": SignInForm(request), "next": failure.onward or _onward(request), "failure": failure.message}
    return render(request, SignIn.template_name, context, status=failure.status)
