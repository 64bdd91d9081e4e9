from django.db import models
from django.utils import timezone


class Installation(models.Model):
    """The one row by which every machine agrees on the secret key."""

    secret_key_hash = models.CharField(max_length=64, editable=False)
    generated_secret_key = models.CharField(max_length=128, blank=True, editable=False)
    # Of the last start: where a restore looks for the journal, and on PostgreSQL the transaction that wrote this row.
    data_folder = models.TextField(blank=True, editable=False)
    written_by = models.CharField(max_length=10, blank=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return "This installation"
