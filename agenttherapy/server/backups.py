"""Copying a SQLite database whole, even while it is in use. PostgreSQL has its own tools."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from django.core.management import CommandError
from django.db import connection


def database_file(postgresql_tool: str) -> Path:
    if connection.vendor != "sqlite":
        raise CommandError(f"This command is for SQLite. On PostgreSQL, use {postgresql_tool}.")
    return Path(connection.settings_dict["NAME"])


def copy_database(source: Path, target: Path, fix_source: str) -> None:
    """The target appears whole or not at all, and only its owner can read it."""
    if not source.is_file():
        raise CommandError(f"There is no database at {source}. {fix_source}")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            with closing(sqlite3.connect(source)) as original:
                original.execute("SELECT 1 FROM accounts_apikey")  # any other kind of database fails here
                # Unlike a copy of the pages, this leaves out free space and reads every row.
                original.execute("VACUUM INTO ?", [str(draft)])
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    except OSError as error:
        fix = "Choose a folder that exists and that you can write to"
        raise CommandError(f"Cannot write {target}. {fix}: {error.strerror}.") from None
    except sqlite3.Error as error:
        fix = "Make room on that disk." if error.sqlite_errorcode == sqlite3.SQLITE_FULL else fix_source
        raise CommandError(f"Cannot copy {source} to {target}: {error}. {fix}") from None
