"""One HTTP exchange with the service: no redirects, one deadline, and a reply of bounded size."""

import json
import re
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from agenttherapy_client import __version__
from agenttherapy_client.deadline import within
from agenttherapy_client.errors import ServiceError
from agenttherapy_client.redaction import redact

TIMEOUT_SECONDS = 25.0
LONGEST_HOLD_SECONDS = 50.0
"""How long the service may keep a request that waits for an answer."""
LARGEST_REPLY = 64 * 2**20
_ADDRESS = r"https?://[^/@?#\s]+(/[^?#\s]*)?(\?wait=[\w.-]+)?"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        """Following one would hand the key to whichever address the reply names."""


def exchange(method: str, url: str, key: str, body: object, timeout: float, headers: dict[str, str]) -> tuple[int, Any]:
    """The HTTP status and the reply's JSON (None if it is empty). Raises ServiceError if there is neither."""
    if not _is_address(url):
        raise ServiceError("bad_address", "The address must look like http://HOST:PORT or https://HOST.")
    if not re.fullmatch(r"[!-~]*", key):
        raise ServiceError("unauthorized", "The key holds a space or another character that no key has.")
    headers = {"Content-Type": "application/json", "User-Agent": f"agenttherapy-client/{__version__}", **headers}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    try:
        request = Request(url, None if body is None else json.dumps(body).encode(), headers, method=method)
        # urllib's own timeout starts again with every byte, so a trickling reply could hold an agent for ever.
        status, raw = within(timeout, lambda: _send(request, timeout))
    except TimeoutError:
        raise ServiceError("unreachable", f"{redact(url)} did not answer within {timeout:g} seconds.") from None
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        raise ServiceError("unreachable", redact(f"{url} cannot be reached: {cause}")) from None
    if 300 <= status < 400:
        raise ServiceError("bad_address", f"{redact(url)} redirects, which is never followed. Set the final address.")
    try:
        return status, json.loads(raw) if raw else None
    except ValueError:
        raise not_the_service(url, status) from None


def not_the_service(url: str, status: int) -> ServiceError:
    return ServiceError("unreachable", f"{redact(url)} answered HTTP {status}, but not as Agent Therapy does.")


def _is_address(url: str) -> bool:
    try:
        # Reading the port checks it. One that is too large would wrap round, and take the key to another port.
        return bool(re.fullmatch(_ADDRESS, url, re.IGNORECASE)) and urlsplit(url).port != 0
    except ValueError:
        return False


def _send(request: Request, timeout: float) -> tuple[int, bytes]:
    proxies = ProxyHandler({} if urlsplit(request.full_url).hostname in _LOOPBACK else None)
    try:
        response = build_opener(_NoRedirects, proxies).open(request, timeout=timeout)
    except HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.read(LARGEST_REPLY)
