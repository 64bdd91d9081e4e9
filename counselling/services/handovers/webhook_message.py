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

from counselling.models import Handover, WebhookDelivery

SECRET_START = "whsec_"
TIME_LIMIT_SECONDS = 5.0
_HEADLINES = {
    Handover.Reason.ESCALATED.value: "needs a person",
    Handover.Reason.CAPPED.value: "is still stuck after all its sessions",
}


class NotDelivered(Exception):
    """Its text says why, and quotes neither the address nor the reply."""


def signing_secret() -> str:
    derived = salted_hmac("counselling.webhook", "secret", algorithm="sha256").digest()
    return settings.WEBHOOK_SECRET or SECRET_START + base64.b64encode(derived).decode()


def send(delivery: WebhookDelivery) -> None:
    body = json.dumps(_payload(delivery.handover)).encode()
    # Not asyncio.run, which would wait for a name lookup that hangs.
    with closing(asyncio.new_event_loop()) as loop:
        try:
            status = loop.run_until_complete(_post(body, _headers(f"msg_{delivery.pk.hex}", body)))
        except TimeoutError:
            raise NotDelivered("no reply in time") from None
        except httpx2.HTTPError:
            raise NotDelivered("no connection") from None
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
    if not httpx2.codes.is_success(status):
        raise NotDelivered(f"HTTP {status}")


async def _post(body: bytes, headers: dict[str, str]) -> int:
    async with (
        httpx2.AsyncClient(follow_redirects=False, trust_env=False, timeout=None) as client,
        asyncio.timeout(TIME_LIMIT_SECONDS),
        client.stream("POST", settings.WEBHOOK_URL, content=body, headers=headers) as response,
    ):
        return response.status_code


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


def _payload(handover: Handover) -> dict[str, object]:
    episode, key = handover.episode, handover.episode.key
    url = f"{settings.PUBLIC_URL}/portal/hand-overs/{key.pk}/{handover.cause}"
    run = f", run {episode.run_id}," if episode.run_id else ""
    headline = f"Agent {key.name or key.prefix}{run} {_HEADLINES[handover.reason]} ({handover.get_cause_display()})."
    return {
        "type": f"handover.{handover.reason}",
        "timestamp": handover.created_at.isoformat(),
        "text": "\n\n".join([*map(_inert, filter(None, (headline, handover.question, handover.summary))), url]),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "data": {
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


def _inert(text: str) -> str:
    """Slack reads mentions and links between angle brackets; its imitators also read a bare @channel."""
    return re.sub(r"(?<!\w)@(?=\w)", "@\N{ZERO WIDTH SPACE}", escape(text, quote=False))
