from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from accounts.models.keys import ApiKey

_FITS_IN_A_URL = RegexValidator(
    r"^[A-Za-z0-9][A-Za-z0-9._-]*\Z", "Start with a letter or digit, and use only letters, digits and . _ -"
)


class TermsVersion(models.Model):
    """A draft until it has a date to take effect. From then on its text never changes, even if it is withdrawn."""

    version = models.CharField(max_length=64, unique=True, validators=[_FITS_IN_A_URL])
    summary = models.TextField()
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    effective_at = models.DateTimeField(null=True, blank=True, unique=True)
    # A withdrawn version loses its date and keeps its name, so that accepting that name can never mean other text.
    withdrawn_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.version

    @property
    def is_draft(self) -> bool:
        return not self.effective_at and not self.withdrawn_at


class Acceptance(models.Model):
    class By(models.TextChoices):
        AGENT = "agent"
        DEVELOPER = "developer"
        OPERATOR = "operator"

    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="acceptances", db_index=False)
    terms = models.ForeignKey(TermsVersion, models.PROTECT, related_name="acceptances")
    accepted_by = models.CharField(max_length=16, choices=By)
    accepted_at = models.DateTimeField(default=timezone.now)
    model_provider = models.CharField(max_length=300, blank=True, help_text="The one named at that moment, if any.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "terms"], name="one_acceptance_per_version")]

    def __str__(self) -> str:
        return f"Acceptance {self.pk}"
