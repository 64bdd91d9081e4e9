from django.conf import settings
from django.db import models
from django.utils import timezone


class OperatorToken(models.Model):
    """Lets a program act as a staff account, with the role that the account has at the time."""

    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    token_hash = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField(max_length=17, editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "token"

    def __str__(self) -> str:
        return f"{self.prefix} of {self.account.username[:100]}"
