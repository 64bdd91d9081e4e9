import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models import ApiKey
from counselling.models.background import DueWork

TIME_TO_ANSWER = timedelta(days=30)
_EASY_TO_COPY = "23456789ABCDEFGHJKMNPQRSTVWXYZ"


def new_reference() -> str:
    return "-".join("".join(secrets.choice(_EASY_TO_COPY) for _ in range(4)) for _ in range(4))


class DeletionRequest(DueWork):
    """A request to erase data, from someone who cannot use the key. What they wrote is dropped when it closes."""

    class Kind(models.TextChoices):
        SESSION = "session", "A session or episode id"
        KEY_PREFIX = "key_prefix", "The start of a key"
        NAME = "name", "An agent's name, or part of it"
        PHRASE = "phrase", "A phrase that was sent"

    class Status(models.TextChoices):
        OPEN = "open"
        APPROVED = "approved"
        DONE = "done"
        DECLINED = "declined"

    class Scope(models.TextChoices):
        MATCHES = "matches", "Only what is listed for the chosen keys"
        KEYS = "keys", "Everything under the chosen keys"
        KEYS_AND_REVOKE = "keys_and_revoke", "Everything under the chosen keys, and revoke them"

    reference = models.CharField(max_length=19, unique=True, default=new_reference, editable=False)
    kind = models.CharField(max_length=16, choices=Kind)
    identifier = models.TextField(blank=True)
    contact = models.CharField(max_length=200, blank=True)
    explanation = models.TextField(blank=True)
    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    ownership_check = models.TextField(blank=True)
    decline_reason = models.TextField(blank=True)
    scope = models.CharField(max_length=16, choices=Scope, blank=True)
    keys_left = models.ManyToManyField(ApiKey, blank=True, related_name="+", help_text="Approved, not yet erased.")
    counts = models.JSONField(default=dict, blank=True)
    matches_left = models.BooleanField(null=True, blank=True, help_text="Whether anything still matched at the end.")
    closed_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.reference

    @property
    def answer_by(self) -> datetime:
        return self.created_at + TIME_TO_ANSWER

    @property
    def is_overdue(self) -> bool:
        return self.closed_at is None and timezone.now() > self.answer_by
