import uuid
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from counselling.models import Handover


class Command(BaseCommand):
    help = "Copies the one stored hand-over until there are that many, and prints their ids."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("total", type=int)

    def handle(self, *args: Any, total: int, **options: Any) -> None:
        fields = {**Handover.objects.values().get(), "id": None, "session_id": None}
        Handover.objects.bulk_create(Handover(**fields | {"public_id": uuid.uuid4()}) for _ in range(total - 1))
        self.stdout.write("\n".join(map(str, Handover.objects.order_by("pk"))))
