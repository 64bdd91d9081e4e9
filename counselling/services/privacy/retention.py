"""Purging episodes before they outlive the retention period."""

import logging
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from accounts.database import scrub_erased_bytes, writing
from counselling.models import Episode, RetentionSchedule, Session
from counselling.services import leases
from counselling.services.privacy.erasure import delete_batch
from counselling.services.sessions import claim

INTERVAL = timedelta(minutes=10)

logger = logging.getLogger(__name__)


def run_due() -> None:
    schedules = RetentionSchedule.objects.all()
    schedules.get_or_create(pk=1, defaults={"due_at": timezone.now()})
    schedule = leases.take_due(schedules)
    if schedule is None:
        return
    # One interval early, so that nothing passes the limit between two runs.
    expired = Episode.objects.filter(created_at__lt=timezone.now() - timedelta(settings.RETENTION_DAYS) + INTERVAL)
    purged = 0
    while leases.renew(schedules, schedule):
        with writing():
            batch = delete_batch(expired)
        if not batch:
            _finish(purged)
            return
        purged += batch["episodes"]


def _finish(purged: int) -> None:
    for died in Session.objects.filter(leased_until__lt=timezone.now() - INTERVAL).select_related("key"):
        claim.give_back(died)
    scrub_erased_bytes()
    now = timezone.now()
    with writing():
        RetentionSchedule.objects.update(due_at=now + INTERVAL, finished_at=now, episodes_purged=purged)
    if purged:
        logger.info("old episodes purged", extra={"fields": {"episodes": purged}})
