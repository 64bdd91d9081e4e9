import uuid

from django.db import models
from django.utils import timezone

from accounts.models import ApiKey
from counselling.contract.handovers import HandoverState
from counselling.contract.vocabulary import Cause
from counselling.models.choices import choices_of
from counselling.models.episodes import Episode
from counselling.models.sessions import Session


class Handover(models.Model):
    """One time that an agent was told to hand over to a person. A stateless key's has no text."""

    class Reason(models.TextChoices):
        ESCALATED = "escalated"
        CAPPED = "capped"

    class Urgency(models.TextChoices):
        """In descending order of their values, the gravest comes first and a blank last."""

        PERSON_AT_RISK = "person_at_risk", "a person at risk"
        IRREVERSIBLE_STEP = "irreversible_step", "an irreversible step"

    public_id = models.UUIDField(unique=True, default=uuid.uuid4, editable=False)
    key = models.ForeignKey(ApiKey, models.PROTECT, related_name="+", db_index=False)
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="handovers")
    # The session whose answer filed it. There is none at the cap.
    session = models.OneToOneField(Session, models.SET_NULL, null=True, blank=True, related_name="handover")
    # At the cap, where no session is stored, this tells a repeated request from a new one.
    words_hash = models.CharField(max_length=32, blank=True, editable=False)
    reason = models.CharField(max_length=16, choices=Reason)
    urgency = models.CharField(max_length=24, choices=Urgency, blank=True)
    cause = models.CharField(max_length=24, choices=choices_of(Cause))
    # As in a session: the same under every key, so that one answer can go to all who met the same error.
    failure_hash = models.CharField(max_length=32, blank=True, editable=False)
    summary = models.TextField(blank=True)
    question = models.TextField(blank=True)
    answer = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    answered_at = models.DateTimeField(null=True, blank=True)
    # When it was answered or closed.
    handled_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        verbose_name = "hand-over"
        indexes = [
            models.Index(fields=["key", "cause", "handled_at"]),
            models.Index(fields=["key", "created_at"], name="handovers_of_key"),
        ]

    def __str__(self) -> str:
        return str(self.public_id)

    @property
    def state(self) -> HandoverState:
        """One whose answer was erased counts as closed."""
        if self.handled_at is None:
            return HandoverState.WAITING
        return HandoverState.ANSWERED if self.answer else HandoverState.CLOSED
