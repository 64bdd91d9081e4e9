import uuid

from django.db import models
from django.utils import timezone

from accounts.models import ApiKey


class ErasureReceipt(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    key = models.ForeignKey(ApiKey, models.PROTECT, related_name="receipts")
    counts = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
    clearing_disk = models.BooleanField(default=False, help_text="The bytes have yet to leave SQLite's files.")

    class Meta:
        indexes = [models.Index(fields=["created_at"], condition=models.Q(clearing_disk=True), name="clearing_disk")]

    def __str__(self) -> str:
        return str(self.id)
