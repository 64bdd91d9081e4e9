from django.conf import settings
from django.db import models
from django.utils import timezone


class AuditEntry(models.Model):
    """One thing that a member of staff did. It names its subject by an id and holds no text."""

    class Action(models.TextChoices):
        SIGNED_IN = "signed_in", "Signed in"
        SIGNED_OUT = "signed_out", "Signed out"
        PASSWORD_CHANGED = "password_changed", "Changed a password"
        PASSWORD_RESET = "password_reset", "Set a new password for"
        PASSWORD_DISABLED = "password_disabled", "Disabled the password of"
        MADE_OPERATOR = "made_operator", "Gave the Operator role to"
        MADE_REVIEWER = "made_reviewer", "Gave the Reviewer role to"
        ROLE_REMOVED = "role_removed", "Took every role from"
        NAMED_OPERATOR = "named_operator", "Got the Operator role from the sign-in provider"
        NAMED_REVIEWER = "named_reviewer", "Got the Reviewer role from the sign-in provider"
        NAMED_NOTHING = "named_nothing", "Lost every role at the sign-in provider"
        SWITCHED_OFF = "switched_off", "Switched off"
        SWITCHED_ON = "switched_on", "Switched on"
        UNLOCKED = "unlocked", "Lifted the lock-out of"
        RENAMED = "renamed", "Renamed"
        ADDED = "added", "Added"
        CHANGED = "changed", "Changed"
        DELETED = "deleted", "Deleted"
        REVIEWED = "reviewed", "Reviewed"
        EXPORTED = "exported", "Exported data"
        ERASED = "erased", "Erased data"
        HANDLED = "handled", "Closed hand-overs"
        ANSWERED = "answered", "Answered"
        RESENT = "resent", "Sent failed webhooks again"
        PUBLISHED = "published", "Published"
        WITHDRAWN = "withdrawn", "Withdrew"
        ACCEPTED = "accepted", "Accepted terms for issued keys"
        APPROVED = "approved", "Approved"
        DECLINED = "declined", "Declined"
        ISSUED = "issued", "Issued"
        REPLACED = "replaced", "Replaced"
        REVOKED = "revoked", "Revoked"

    # Nobody is signed in to a command on the server.
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    action = models.CharField(max_length=24, choices=Action)
    subject_kind = models.CharField(max_length=32, blank=True)
    subject = models.CharField(max_length=150, blank=True)
    # The subject names a key by its start at the time. This holds its trail together when it is replaced.
    key = models.ForeignKey("accounts.ApiKey", models.PROTECT, null=True, blank=True, related_name="+")
    count = models.PositiveIntegerField(null=True, blank=True, help_text="How many things it touched, if several.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"Audit entry {self.pk}"
