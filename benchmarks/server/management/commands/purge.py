import os
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.utils import timezone

from benchmarks.server.management.commands.fill import DAYS
from benchmarks.server.stack import megabytes
from counselling.models import RetentionSchedule
from counselling.services.privacy import retention


class Command(BaseCommand):
    help = "Purges the oldest tenth of what `fill` made. Prints how many episodes, and the peak memory in MB."

    def handle(self, *args: Any, **options: Any) -> None:
        settings.RETENTION_DAYS = DAYS * 9 // 10
        RetentionSchedule.objects.update(due_at=timezone.now())
        retention.run_due()
        self.stdout.write(f"{RetentionSchedule.objects.get().episodes_purged} {megabytes(os.getpid(), 'VmHWM')}")
