import uuid

from django.db import models
from django.utils import timezone

from accounts.models import ApiKey
from counselling.contract.vocabulary import Outcome
from counselling.models.choices import choices_of

SESSIONS_PER_EPISODE = 2
COMPARED = ("drawn_at_percent", "withheld", "watched_outcome", "steps_to_recovery")


class Episode(models.Model):
    """One problem of one agent."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    key = models.ForeignKey(ApiKey, models.PROTECT, related_name="episodes", db_index=False)
    # Null once the caller's id has started afresh in a newer episode.
    id_hash = models.CharField(max_length=32, null=True, editable=False)  # noqa: DJ001
    given_id = models.CharField(max_length=128, blank=True, help_text="The caller's own id, where it may be stored.")
    run_id = models.CharField(max_length=128, blank=True)
    sessions_used = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    active_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, blank=True)

    # Only for the episode that stands for its run in the comparison: the one of its first eligible alarm.
    drawn_run_hash = models.CharField(max_length=32, null=True, editable=False)  # noqa: DJ001
    drawn_at_percent = models.PositiveSmallIntegerField(null=True, blank=True)
    withheld = models.BooleanField(default=False)
    watched_outcome = models.CharField(max_length=24, choices=choices_of(Outcome), blank=True)
    steps_to_recovery = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key", "id_hash"], name="one_episode_per_id"),
            models.UniqueConstraint(fields=["key", "drawn_run_hash"], name="one_draw_per_run"),
            models.CheckConstraint(condition=models.Q(sessions_used__lte=SESSIONS_PER_EPISODE), name="episode_cap"),
        ]
        indexes = [
            models.Index(fields=["key", "created_at"], name="episodes_of_key"),
            # All that the dashboard compares, in the order in which it groups.
            models.Index(
                fields=[*COMPARED, "created_at"], condition=models.Q(drawn_at_percent__isnull=False), name="compared"
            ),
        ]

    def __str__(self) -> str:
        return str(self.id)

    @property
    def public_id(self) -> str:
        return self.given_id or str(self.id)
