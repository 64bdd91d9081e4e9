"""Delivering hand-overs to the operator's webhook: at least once, urgent ones first, one at a time and paced."""

import logging
import time
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.database import release_connection, writing
from accounts.services import audit
from counselling.models import Handover, WebhookDelivery, WebhookPause
from counselling.models.webhooks import RETRY_AFTER
from counselling.services import leases
from counselling.services.handovers import allowances, inbox, webhook_message

# Slack takes one message a second.
PACE = timedelta(seconds=1)
LONGEST_PAUSE = timedelta(hours=1)
# Other background jobs may be waiting for the same thread.
LONGEST_RUN_SECONDS = 5

Status = WebhookDelivery.Status
logger = logging.getLogger(__name__)


def queue(handover: Handover) -> None:
    if settings.WEBHOOK_URL and handover.key.may_use_model_and_webhooks:
        WebhookDelivery.objects.create(handover=handover, due_at=timezone.now())


def run_due() -> None:
    stop_at = time.monotonic() + LONGEST_RUN_SECONDS
    while settings.WEBHOOK_URL and time.monotonic() < stop_at and _any_is_due() and (turn := _take_turn()):
        pause = _deliver_next()
        _pause(turn, pause)
        if pause <= PACE:
            release_connection()
            time.sleep(pause.total_seconds())


def send_again(staff: User, deliveries: QuerySet[WebhookDelivery]) -> int:
    """Only those that were given up on."""
    with writing():
        failed = deliveries.filter(status=Status.FAILED)
        count = failed.update(status=Status.WAITING, attempts=0, due_at=timezone.now(), last_result="")
        audit.record(staff, audit.Action.RESENT, count=count)
    return count


def _any_is_due() -> bool:
    return WebhookDelivery.objects.filter(WebhookDelivery.is_due(timezone.now())).exists()


def _take_turn() -> datetime | None:
    """The end of this worker's lease on the receiver. None while another has it, or it has asked for a pause."""
    now = timezone.now()
    pause, _ = WebhookPause.objects.get_or_create(pk=1, defaults={"since": now, "until": now})
    # A pause that has not begun yet was set while the clock was ahead.
    if pause.since - leases.LEASE <= now < pause.until:
        return None
    return _pause(pause.until, leases.LEASE)


def _pause(replacing: datetime, length: timedelta) -> datetime | None:
    now = timezone.now()
    with writing():
        replaced = WebhookPause.objects.filter(until=replacing).update(since=now, until=now + length)
    return now + length if replaced else None


def _deliver_next() -> timedelta:
    """How long the receiver is to be left alone afterwards."""
    deliveries = WebhookDelivery.objects.select_related("handover__key", "handover__episode")
    delivery = leases.take_due(deliveries, first=("-handover__urgency", "-handover__key__issued"))
    if delivery and delivery.handover.handled_at:
        _update(delivery, status=Status.SKIPPED, due_at=None, last_result="handled first")
    elif delivery and _begin_attempt(delivery):
        return _attempt(delivery)
    return timedelta()


def _begin_attempt(delivery: WebhookDelivery) -> bool:
    """A first attempt needs room in the hour. Without it, all that need the same room wait for the next."""
    hour = timezone.now().replace(minute=0, second=0, microsecond=0)
    with writing():
        if not delivery.attempts and (full := allowances.take(delivery.handover, hour)):
            next_hour = hour + timedelta(hours=1)
            held = WebhookDelivery.objects.filter(full.covers, ~Q(due_at=next_hour), attempts=0, status=Status.WAITING)
            held.update(due_at=next_hour, last_result="over the hourly cap")
            return False
        delivery.attempts += 1
        return _update(delivery, attempts=delivery.attempts)


def _attempt(delivery: WebhookDelivery) -> timedelta:
    outcome = inbox.outcome_since(delivery.handover)
    release_connection()
    try:
        webhook_message.send(delivery, outcome)
    except webhook_message.NotDelivered as failure:
        logger.warning("webhook not delivered", extra={"fields": {"delivery": delivery.pk, "why": str(failure)}})
        if delivery.attempts > len(RETRY_AFTER):
            _update(delivery, status=Status.FAILED, due_at=None, last_result=str(failure))
        else:
            _update(delivery, due_at=timezone.now() + RETRY_AFTER[delivery.attempts - 1], last_result=str(failure))
        return max(PACE, timedelta(seconds=min(failure.wait_seconds, LONGEST_PAUSE.total_seconds())))
    _update(delivery, status=Status.DELIVERED, due_at=None, last_result="")
    return PACE


def _update(delivery: WebhookDelivery, **values: object) -> bool:
    """False if it has been erased, or has passed to another worker."""
    with writing():
        return bool(WebhookDelivery.objects.filter(pk=delivery.pk, due_at=delivery.due_at).update(**values))
