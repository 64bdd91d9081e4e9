from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone

# Past half, more agents go without advice and the comparison only gets less exact.
MOST_PERCENT = 50


class ComparisonGroup(models.Model):
    """One choice of the share of runs that get no advice at a watchdog's `stuck` alarms. The latest is in force."""

    percent = models.PositiveSmallIntegerField(validators=[MaxValueValidator(MOST_PERCENT)])
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.percent}% of runs"
