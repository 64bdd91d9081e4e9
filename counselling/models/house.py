from django.db import models

from counselling.contract.vocabulary import Cause
from counselling.models.choices import choices_of


class HousePlaybook(models.Model):
    """The team's own advice for a failure. Phrases, checks and steps stand one to a line."""

    slug = models.SlugField(max_length=64, unique=True)
    title = models.CharField(max_length=120)
    active = models.BooleanField(default=True)
    phrases = models.TextField()
    cause = models.CharField(max_length=24, choices=choices_of(Cause), default=Cause.UNKNOWN.value)
    summary = models.TextField()
    checks = models.TextField(blank=True)
    plan = models.TextField()
    second_plan = models.TextField(blank=True)
    escalate_now = models.BooleanField(default=False)
    condition = models.TextField(blank=True)
    question = models.TextField(blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.slug
