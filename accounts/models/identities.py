from django.conf import settings
from django.db import models


class ProviderIdentity(models.Model):
    """Who a staff account is at the sign-in provider. Only these two are unique there and never given to another."""

    account = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, related_name="identity")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        verbose_name_plural = "provider identities"
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_for_each_identity")]

    def __str__(self) -> str:
        return f"Identity {self.pk}"
