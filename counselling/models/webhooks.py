import uuid
from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from counselling.models.background import DueWork
from counselling.models.handovers import Handover

RETRY_AFTER = [timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600)]


class WebhookDelivery(DueWork):
    """The one message for a hand-over. Its text is read from the hand-over when it is sent."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"
        SKIPPED = "skipped"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    handover = models.OneToOneField(Handover, models.CASCADE, related_name="webhook")
    status = models.CharField(max_length=16, choices=Status, default=Status.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    last_result = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "webhook deliveries"

    def __str__(self) -> str:
        return str(self.id)

    @classmethod
    def is_due(cls, now: datetime) -> models.Q:
        """How far off its time can be depends on what it waits for: its turn, the next hour, or a retry."""
        margin = now + timedelta(minutes=1)
        far_off = models.Q(last_result="") | models.Q(attempts=0, due_at__gt=margin + timedelta(hours=1))
        for attempts, wait in enumerate([*RETRY_AFTER, timedelta()], 1):
            far_off |= models.Q(attempts=attempts, due_at__gt=margin + wait)
        return models.Q(due_at__lte=now) | (models.Q(due_at__gt=margin) & far_off)


class WebhookAllowance(models.Model):
    """The messages begun in one hour under one limit. Counted apart from deliveries, so that erasure frees no room."""

    hour = models.DateTimeField()
    name = models.CharField(max_length=32)
    messages = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hour", "name"], name="one_allowance_per_hour")]

    def __str__(self) -> str:
        return f"{self.hour:%Y-%m-%d %H:00}, {self.name}"


class WebhookPause(models.Model):
    """The one row that says when the receiver may be sent its next message, by any worker."""

    since = models.DateTimeField(default=timezone.now)
    until = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return "Pause"
