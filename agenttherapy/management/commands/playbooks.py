from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError

from agenttherapy.config.environment import PREFIX
from agenttherapy.server.startup import migrated_database
from counselling.services.house import files, transfer


class Command(BaseCommand):
    help = "Writes the house playbooks to a folder, one TOML file each, or reads them from one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        directions = parser.add_subparsers(dest="direction", required=True)
        exporting = directions.add_parser("export", help="write each playbook to its file; no file is deleted")
        exporting.add_argument("folder", type=Path)
        importing = directions.add_parser("import", help="add and change playbooks, all or nothing")
        importing.add_argument("folder", type=Path)
        importing.add_argument("--check", action="store_true", help="say what would change, and change nothing")
        importing.add_argument("--prune", action="store_true", help="also delete the playbooks that have no file")

    def handle(self, *args: Any, direction: str, folder: Path, **options: Any) -> None:
        folder, check, prune = folder.expanduser(), options.get("check", False), options.get("prune", False)
        with migrated_database():
            if not check and not User.objects.exists():
                self.stderr.write(f"No service has run on this database yet. Is {PREFIX}DATA_DIR the service's own?")
            try:
                report = list(_export(folder) if direction == "export" else _import(folder, check, prune))
            except transfer.BadFiles as error:
                raise CommandError("\n".join(["Nothing was changed. Correct this first:", *error.args])) from None
            except OSError as error:
                raise CommandError(f"Cannot use {error.filename or folder}: {error.strerror}.") from None
        self.stdout.write("\n".join(report))


def _export(folder: Path) -> Iterator[str]:
    done = transfer.export_to(folder)
    yield from (f"Wrote {path}" for path in done.written)
    yield from (f"Overwrote {path}" for path in done.overwritten)
    yield from (f"Left {path}, which has no playbook here. An import would add it." for path in done.without_playbook)
    yield f"Files: {len(done.written)} new, {len(done.overwritten)} overwritten, {done.unchanged} unchanged."


def _import(folder: Path, check: bool, prune: bool) -> Iterator[str]:
    done = transfer.import_from(folder, check_only=check, prune=prune)
    add, change, delete = ("Would add", "Would change", "Would delete") if check else ("Added", "Changed", "Deleted")
    yield from (f"Did not read {path}: its name does not end in {files.SUFFIX}." for path in done.not_read)
    yield from (f"{add} {slug}" for slug in done.added)
    yield from (f"{change} {slug}: {', '.join(fields)}" for slug, fields in done.changed.items())
    for slug in done.without_file:
        yield f"{delete} {slug}, which has no file." if prune else f"{slug} has no file, and stays. --prune deletes it."
    counts = f"{len(done.added)} new, {len(done.changed)} changed, {done.unchanged} unchanged"
    yield f"Playbooks: {counts}, {len(done.without_file)} with no file.{' Nothing was saved.' if check else ''}"
