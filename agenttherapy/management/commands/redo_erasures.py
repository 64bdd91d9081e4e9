from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts import journal
from agenttherapy.server.restoring import catch_up
from agenttherapy.server.startup import migrated_database


class Command(BaseCommand):
    help = "After a restore, redoes the erasures and revocations in the journal of another data folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help=f"a folder that holds {journal.FILE_NAME}")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        folder = folder.parent if folder.name == journal.FILE_NAME else folder
        try:
            if not journal.adopt(folder.expanduser()):
                raise CommandError(f"{folder} holds no {journal.FILE_NAME}. Name the service's old data folder.")
        except OSError as error:
            raise CommandError(f"Cannot copy the journal in {folder}: {error.strerror}.") from None
        with migrated_database():
            self.stdout.write(catch_up())
