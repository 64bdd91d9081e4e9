"""What a server or a Celery worker does to the database before it starts. Any number may start together."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psycopg
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection

from agenttherapy.config import secret_key
from agenttherapy.config.environment import PREFIX
from agenttherapy.server import restoring

LOCK_PATIENCE_SECONDS = 3600


@contextmanager
def prepared_database(*, new_secret_key: bool = False) -> Iterator[None]:
    """Migrates, redoes what a restore has undone, and settles the secret key."""
    with migrated_database():
        restoring.catch_up_at_start()
        secret_key.settle(replace=new_secret_key)
        restoring.note_start()
        yield


@contextmanager
def migrated_database() -> Iterator[None]:
    """One process at a time is inside this block."""
    try:
        with _sqlite_lock() if connection.vendor == "sqlite" else _postgresql_lock():
            call_command("migrate", verbosity=0, interactive=False)
            yield
    except (DatabaseError, psycopg.Error, sqlite3.Error, OSError) as error:
        on_sqlite = connection.vendor == "sqlite"
        check = "DATA_DIR, and the files in it" if on_sqlite else "DATABASE_URL, and that it is up"
        reason = str(error).splitlines()[0]
        raise CommandError(f"Cannot use the database. Check {PREFIX}{check}: {reason}") from None
    finally:
        connection.close()
        if connection.vendor == "postgresql":
            connection.close_pool()  # type: ignore[attr-defined]


@contextmanager
def _postgresql_lock() -> Iterator[None]:
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as holder:
        holder.execute("SELECT pg_advisory_lock(hashtext('agenttherapy start'))")
        yield


@contextmanager
def _sqlite_lock() -> Iterator[None]:
    # A data folder that was there already may be open to others. SQLite's log takes its mode from this file.
    with suppress(FileExistsError):
        Path(connection.settings_dict["NAME"]).touch(mode=0o600, exist_ok=False)
    with closing(sqlite3.connect(settings.DATA_DIR / "start.lock", timeout=LOCK_PATIENCE_SECONDS)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        yield
