"""Delivering hand-overs to the operator's webhook: at least once, with retries, under an hourly cap."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.database import release_connection, writing
from accounts.services import audit
from counselling.models import Handover, WebhookAllowance, WebhookDelivery
from counselling.services import leases
from counselling.services.handovers import webhook_message

RETRY_AFTER = [timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600)]
# Other background jobs may be waiting for the same thread.
LONGEST_RUN_SECONDS = 5

Status = WebhookDelivery.Status
logger = logging.getLogger(__name__)


def queue(handover: Handover) -> None:
    if settings.WEBHOOK_URL and handover.key.may_use_model_and_webhooks:
        WebhookDelivery.objects.create(handover=handover, due_at=timezone.now())


def run_due() -> None:
    deliveries = WebhookDelivery.objects.select_related("handover__episode__key")
    stop_at = time.monotonic() + LONGEST_RUN_SECONDS
    while settings.WEBHOOK_URL and time.monotonic() < stop_at and (delivery := leases.take_due(deliveries)):
        if delivery.handover.handled_at:
            _update(delivery, status=Status.SKIPPED, due_at=None, last_result="handled first")
        elif _begin_attempt(delivery):
            _attempt(delivery)


def send_again(staff: User, deliveries: QuerySet[WebhookDelivery]) -> int:
    """Only those that were given up on."""
    with writing():
        count = deliveries.filter(status=Status.FAILED).update(status=Status.WAITING, attempts=0, due_at=timezone.now())
        audit.record(staff, audit.Action.RESENT, count=count)
    return count


def _begin_attempt(delivery: WebhookDelivery) -> bool:
    """A first attempt needs room in the hour. Without it, all that have not begun wait for the next."""
    now = timezone.now()
    hour = now.replace(minute=0, second=0, microsecond=0)
    with writing():
        if not delivery.attempts:
            WebhookAllowance.objects.bulk_create([WebhookAllowance(hour=hour, name="ordinary")], ignore_conflicts=True)
            room = WebhookAllowance.objects.filter(hour=hour, name="ordinary", messages__lt=settings.WEBHOOKS_PER_HOUR)
            if not room.update(messages=F("messages") + 1):
                next_hour = hour + timedelta(hours=1)
                WebhookDelivery.objects.filter(attempts=0, due_at__lt=next_hour).update(
                    due_at=next_hour, last_result="over the hourly cap"
                )
                return False
        delivery.attempts += 1
        return _update(delivery, attempts=delivery.attempts)


def _attempt(delivery: WebhookDelivery) -> None:
    release_connection()
    try:
        webhook_message.send(delivery)
    except webhook_message.NotDelivered as failure:
        logger.warning("webhook not delivered", extra={"fields": {"delivery": delivery.pk, "why": str(failure)}})
        if delivery.attempts > len(RETRY_AFTER):
            _update(delivery, status=Status.FAILED, due_at=None, last_result=str(failure))
        else:
            _update(delivery, due_at=timezone.now() + RETRY_AFTER[delivery.attempts - 1], last_result=str(failure))
    else:
        _update(delivery, status=Status.DELIVERED, due_at=None, last_result="")


def _update(delivery: WebhookDelivery, **values: object) -> bool:
    """False if it has been erased, or has passed to another worker."""
    with writing():
        return bool(WebhookDelivery.objects.filter(pk=delivery.pk, due_at=delivery.due_at).update(**values))
