"""What a hand-over's webhook says, and sending it once, signed as Standard Webhooks."""

import asyncio
import base64
import hmac
import json
import re
import time
from contextlib import closing
from html import escape

import httpx2
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.http import parse_http_date_safe

from counselling.contract.vocabulary import Cause
from counselling.models import Handover, WebhookDelivery

SECRET_START = "whsec_"
# As Standard Webhooks advises, and well within a lease.
TIME_LIMIT_SECONDS = 20.0
_HEADLINES = {
    Handover.Reason.ESCALATED.value: "needs a person",
    Handover.Reason.CAPPED.value: "has used up its sessions, and needs a person",
}


class NotDelivered(Exception):
    """Its text says why, and quotes neither the address nor the reply."""

    def __init__(self, why: str, wait_seconds: float = 0) -> None:
        super().__init__(why)
        self.wait_seconds = wait_seconds


def signing_secret() -> str:
    derived = salted_hmac("counselling.webhook", "secret", algorithm="sha256").digest()
    return settings.WEBHOOK_SECRET or SECRET_START + base64.b64encode(derived).decode()


def send(delivery: WebhookDelivery, outcome_since: str | None) -> None:
    body = json.dumps(_payload(delivery.handover, outcome_since)).encode()
    # Not asyncio.run, which would wait for a name lookup that hangs.
    with closing(asyncio.new_event_loop()) as loop:
        try:
            reply = loop.run_until_complete(_post(body, _headers(f"msg_{delivery.pk.hex}", body)))
        except TimeoutError:
            raise NotDelivered("no reply in time") from None
        except httpx2.HTTPError:
            raise NotDelivered("no connection") from None
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
    if not reply.is_success:
        raise NotDelivered(f"HTTP {reply.status_code}", _seconds_asked_for(reply.headers.get("retry-after", "")))


def _seconds_asked_for(retry_after: str) -> float:
    """The header holds a number of seconds, or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    return (parse_http_date_safe(retry_after) or 0) - time.time()


async def _post(body: bytes, headers: dict[str, str]) -> httpx2.Response:
    async with (
        httpx2.AsyncClient(follow_redirects=False, trust_env=False, timeout=None) as client,
        asyncio.timeout(TIME_LIMIT_SECONDS),
        client.stream("POST", settings.WEBHOOK_URL, content=body, headers=headers) as response,
    ):
        return response


def _headers(message_id: str, body: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    secret = base64.b64decode(signing_secret().removeprefix(SECRET_START))
    signature = hmac.digest(secret, f"{message_id}.{now}.".encode() + body, "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def _payload(handover: Handover, outcome_since: str | None) -> dict[str, object]:
    episode, key = handover.episode, handover.key
    url = f"{settings.PUBLIC_URL}/portal/hand-overs/{handover.public_id}"
    headline = _headline(handover, outcome_since)
    return {
        "type": f"handover.{handover.reason}",
        "timestamp": handover.created_at.isoformat(),
        "text": "\n\n".join([*map(_inert, filter(None, (headline, handover.question, handover.summary))), url]),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "data": {
            "handover_id": str(handover.public_id),
            "urgency": handover.urgency or None,
            "episode_id": str(episode.pk),
            "key_name": key.name,
            "key_prefix": key.prefix,
            "run_id": episode.run_id or None,
            "cause": handover.cause,
            "question": handover.question or None,
            "summary": handover.summary or None,
            "url": url,
        },
    }


def _headline(handover: Handover, outcome_since: str | None) -> str:
    key, run_id = handover.key, handover.episode.run_id
    agent = f"Agent {key.name or key.prefix}" + (f", run {run_id}," if run_id else "")
    urgent = f"Urgent: {handover.get_urgency_display()}. " if handover.urgency else ""
    cause = "" if handover.cause == Cause.UNKNOWN else f" ({handover.get_cause_display()})"
    since = f" It has since reported: {outcome_since.replace('_', ' ')}." if outcome_since else ""
    return f"{urgent}{agent} {_HEADLINES[handover.reason]}{cause}.{since}"


def _inert(text: str) -> str:
    """Slack reads mentions and links between angle brackets; its imitators also read a bare @channel."""
    return re.sub(r"(?<!\w)@(?=\w)", "@\N{ZERO WIDTH SPACE}", escape(text, quote=False))
