from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from agenttherapy.config.environment import PREFIX
from agenttherapy.server.backups import copy_database, database_file


class Command(BaseCommand):
    help = "Copies the SQLite database into one new file. The service can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        database = database_file("pg_dump")
        if file.exists():
            raise CommandError(f"{file} exists already. Name a new file.")
        copy_database(database, file, f"Give this command the service's own {PREFIX}DATA_DIR or {PREFIX}DATABASE_URL.")
        self.stdout.write(f"Backed up to {file}")
