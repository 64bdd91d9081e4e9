from datetime import datetime, timedelta

from django.db import models

# Just over a purge's interval or the model's longest deadline.
LONGEST_WAIT = timedelta(minutes=11)


class DueWork(models.Model):
    """Pending background work. Taking it moves `due_at` ahead by a lease, so a dead worker's job falls due again."""

    due_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        abstract = True

    @classmethod
    def is_due(cls, now: datetime) -> models.Q:
        """A time that is further off than any wait was set while the clock was ahead."""
        return models.Q(due_at__lte=now) | models.Q(due_at__gt=now + LONGEST_WAIT)


class RetentionSchedule(DueWork):
    """The one row that says when old episodes are purged next, and how the last purge went."""

    finished_at = models.DateTimeField(null=True, blank=True)
    episodes_purged = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return "Retention"


class HealthProbe(models.Model):
    """The one row that /healthz writes."""

    written_at = models.DateTimeField()

    def __str__(self) -> str:
        return "Health"
