import uuid
from typing import ClassVar, Self

from django.db import models
from django.utils import timezone

from accounts.models import ApiKey
from counselling.contract.vocabulary import (
    Cause,
    Confidence,
    CounsellorName,
    Focus,
    Outcome,
    Reporter,
    State,
    Trigger,
)
from counselling.models.choices import choices_of
from counselling.models.episodes import Episode
from counselling.models.indexes import CoveringOnSqlite

TALLIED = ("playbook", "state", "cause", "outcome", "counsellor", "fallback_reason", "finding", "withheld")


class AnsweredSessions(models.Manager["Session"]):
    def get_queryset(self) -> models.QuerySet["Session"]:
        return super().get_queryset().filter(leased_until=None)


class Session(models.Model):
    """One request and its answer, as labels only. The text is in the transcript, which a stateless key lacks."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    key = models.ForeignKey(ApiKey, models.PROTECT, related_name="sessions", db_index=False)
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="sessions", db_index=False)
    number = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    # Set while the counsellor runs. Its value also tells the holder from a request that took over.
    leased_until = models.DateTimeField(null=True, blank=True, editable=False)

    request_id_hash = models.CharField(max_length=32, editable=False)
    body_hash = models.CharField(max_length=32, editable=False)
    task_hash = models.CharField(max_length=32, editable=False)
    failure_hash = models.CharField(max_length=32, blank=True, editable=False)
    problem_hash = models.CharField(max_length=32, editable=False)
    focus = models.CharField(max_length=16, choices=choices_of(Focus))
    trigger = models.CharField(max_length=16, choices=choices_of(Trigger))

    state = models.CharField(max_length=24, choices=choices_of(State), blank=True)
    cause = models.CharField(max_length=24, choices=choices_of(Cause), blank=True)
    confidence = models.CharField(max_length=8, choices=choices_of(Confidence), blank=True)
    stop_retrying = models.BooleanField(default=False)
    escalate_now = models.BooleanField(default=False)
    prevails = models.PositiveSmallIntegerField(null=True, blank=True)
    playbook = models.CharField(max_length=128, blank=True, help_text="The leading one.")
    playbooks = models.JSONField(default=list)
    plan_number = models.PositiveSmallIntegerField(default=1)
    unmatched = models.BooleanField(default=False, help_text="No specific playbook knew the failure.")
    finding = models.CharField(max_length=24, blank=True, help_text="The watchdog's leading one, if of a known kind.")
    withheld = models.BooleanField(default=False, help_text="In the comparison group: no advice, and no transcript.")

    counsellor = models.CharField(max_length=8, choices=choices_of(CounsellorName), blank=True)
    fallback_reason = models.CharField(max_length=64, blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    model_ms = models.PositiveIntegerField(default=0)
    latency_ms = models.PositiveIntegerField(default=0)

    outcome = models.CharField(max_length=24, choices=choices_of(Outcome), blank=True)
    outcome_source = models.CharField(max_length=8, choices=choices_of(Reporter), blank=True)

    objects: ClassVar[models.Manager[Self]] = models.Manager()
    answered = AnsweredSessions()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key", "request_id_hash"], name="one_session_per_request"),
            models.UniqueConstraint(fields=["episode", "number"], name="one_session_per_place"),
        ]
        indexes = [
            models.Index(fields=["key", "created_at"]),
            models.Index(fields=["key", "problem_hash"], name="same_problem"),
            models.Index(fields=["leased_until"], condition=models.Q(leased_until__isnull=False), name="running"),
            models.Index(fields=["playbook", "created_at"], condition=models.Q(leased_until=None), name="by_playbook"),
            # These two hold all that the dashboard counts, in the order in which it groups.
            models.Index(
                fields=[*TALLIED, "created_at", "input_tokens", "output_tokens", "leased_until"],
                condition=models.Q(leased_until=None),
                name="tallied",
            ),
            models.Index(
                fields=["failure_hash", "created_at", "key", "unmatched", "leased_until"],
                condition=models.Q(unmatched=True),
                name="unmatched",
            ),
        ]

    def __str__(self) -> str:
        return str(self.id)


class Transcript(models.Model):
    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="transcript")
    created_at = models.DateTimeField(default=timezone.now)
    # Folded for search: the request as reviewers see it, and every text of this row for deletion requests.
    masked_text = models.TextField(blank=True, default="", editable=False, help_text="As reviewers see it.")
    unmasked_text = models.TextField(blank=True, default="", editable=False)
    request = models.JSONField()
    answer = models.JSONField()
    failure_line = models.TextField(blank=True)

    class Meta:
        # A search walks this from the newest, and stops when its page is full.
        indexes = [CoveringOnSqlite(fields=["created_at", "session", "masked_text"], name="search")]

    def __str__(self) -> str:
        return str(self.pk)


class OutcomeReport(models.Model):
    """One report, and the reply that it got, which a retry gets again."""

    key = models.ForeignKey(ApiKey, models.PROTECT, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.CASCADE, related_name="reports")
    request_id_hash = models.CharField(max_length=32, null=True, editable=False)  # noqa: DJ001
    outcome = models.CharField(max_length=24, choices=choices_of(Outcome))
    source = models.CharField(max_length=8, choices=choices_of(Reporter))
    steps_to_recovery = models.PositiveIntegerField(null=True, blank=True)
    standing_outcome = models.CharField(max_length=24, choices=choices_of(Outcome))
    episode_closed = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "request_id_hash"], name="one_report_per_request")]

    def __str__(self) -> str:
        return f"{self.outcome} ({self.source})"
