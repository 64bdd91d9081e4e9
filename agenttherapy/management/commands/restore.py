from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from agenttherapy.config.environment import PREFIX
from agenttherapy.server.backups import copy_database, database_file
from agenttherapy.server.restoring import report_restore
from agenttherapy.server.startup import migrated_database


class Command(BaseCommand):
    help = "Restores a file made by `backup` into a data folder that has no database, and redoes later erasures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        database = database_file("pg_restore")
        # SQLite would replay a leftover log into the restored file, so that counts too.
        if any(database.parent.glob(f"{database.name}*")):
            raise CommandError(
                f"{database.parent} holds a database. Stop the service and move {database.name}* out of it, "
                f"or set {PREFIX}DATA_DIR to a new one."
            )
        copy_database(file, database, "Name a whole file that `backup` made.")
        self.stdout.write(f"Restored into {database.parent}")
        with migrated_database():
            self.stderr.write(report_restore())
