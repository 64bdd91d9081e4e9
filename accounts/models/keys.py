import secrets

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone


def new_pseudonym() -> str:
    return f"agent-{secrets.token_hex(6)}"


def _own_limit() -> "models.PositiveIntegerField[int | None, int | None]":
    within = [MinValueValidator(1), MaxValueValidator(10_000_000)]
    return models.PositiveIntegerField(null=True, blank=True, validators=within, help_text="Empty: the usual limit.")


class ApiKey(models.Model):
    """Who may ask. The row outlives rotation and erasure, so that neither resets a limit."""

    key_hash = models.CharField(max_length=64, unique=True, editable=False)
    locked_seal = models.CharField(max_length=64, blank=True, editable=False)
    prefix = models.CharField(max_length=14, db_index=True, editable=False)
    pseudonym = models.CharField(max_length=18, unique=True, default=new_pseudonym, editable=False)
    name = models.CharField(max_length=100, blank=True)
    framework = models.CharField(max_length=64, blank=True)
    stateless = models.BooleanField(default=False)
    issued = models.BooleanField(default=False, help_text="An operator made it.")
    ask_only = models.BooleanField(default=False, help_text="It cannot export, delete, rotate or revoke.")
    requests_per_minute = _own_limit()
    sessions_per_day = _own_limit()
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    # A request notes this on arrival; a higher number later means that it must store nothing.
    erasures = models.PositiveIntegerField(default=0)
    counted_day = models.DateField(default=timezone.localdate)
    counted_sessions = models.PositiveIntegerField(default=0)
    counted_refusals = models.PositiveIntegerField(default=0)

    # Never stored: it is there only on a row that was made, or looked up, with the key itself.
    seal: str | None = None

    class Meta:
        verbose_name = "key"

    def __str__(self) -> str:
        return self.prefix

    @property
    def minute_limit(self) -> int:
        return self.requests_per_minute or settings.REQUESTS_PER_MINUTE

    @property
    def day_limit(self) -> int:
        return self.sessions_per_day or settings.SESSIONS_PER_DAY

    @property
    def sessions_today(self) -> int:
        return self.counted_sessions if self.counted_day == timezone.localdate() else 0

    @property
    def refusals_today(self) -> int:
        return self.counted_refusals if self.counted_day == timezone.localdate() else 0

    @property
    def may_use_model_and_webhooks(self) -> bool:
        return self.issued or settings.MODEL_AND_WEBHOOKS_FOR == "all"


class FormerKey(models.Model):
    """The start of a key that was rotated or replaced, by which a deletion request still finds its data."""

    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="former_keys")
    prefix = models.CharField(max_length=14, db_index=True, editable=False)
    replaced_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.prefix
