"""A form that arrived after its sign-in or its token ran out. The page holds what was typed, to be sent again."""

from typing import NamedTuple, Self

from django.conf import settings
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme


class Unsent(NamedTuple):
    address: str
    fields: QueryDict

    @classmethod
    def of(cls, request: HttpRequest) -> Self | None:
        """Only what a page of ours sent, and never a password."""
        fields = request.POST.copy()
        fields.pop("csrfmiddlewaretoken", None)
        is_ours = request.headers.get("origin") in (f"{request.scheme}://{request.get_host()}", settings.PUBLIC_URL)
        if not fields or not is_ours or any("password" in name for name in fields):
            return None
        return cls(request.get_full_path(), fields)

    @classmethod
    def carried_by(cls, sign_in: HttpRequest) -> Self | None:
        address, fields = sign_in.POST.get("unsent_to", ""), QueryDict(sign_in.POST.get("unsent", ""))
        return cls(address, fields) if url_has_allowed_host_and_scheme(address, allowed_hosts=None) else None

    def offer(self, request: HttpRequest, reason: str, status: int = 200) -> HttpResponse:
        response = render(request, "site/unsent.html", {"unsent": self, "reason": reason}, status=status)
        add_never_cache_headers(response)
        return response
