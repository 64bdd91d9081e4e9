"""How services use the database, on SQLite and PostgreSQL alike."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress

from django.db import Error as DatabaseError
from django.db import connection, transaction

SCRUB_PATIENCE_SECONDS = 2

# SQLite's own lock makes waiting writers poll and starve; this one queues them.
_sqlite_writer = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A short transaction that writes."""
    with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield


@contextmanager
def sqlite_held_open() -> Iterator[None]:
    """The last connection to close locks out all others while it syncs the log. No request's may be the last."""
    if connection.vendor != "sqlite":
        yield
        return
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as idle:
        idle.execute("PRAGMA schema_version").fetchall()  # it counts as open from its first read
        yield


def release_connection() -> None:
    """Call before any wait, so that waiting requests cannot drain the pool."""
    if not connection.in_atomic_block:
        connection.close()


def scrub_erased_bytes(patience_seconds: float = SCRUB_PATIENCE_SECONDS) -> bool:
    """Makes deleted rows leave SQLite's write-ahead log. False if a reader or a full disk stands in the way."""
    if not _can_scrub():
        return True
    give_up_at = time.monotonic() + patience_seconds
    with suppress(DatabaseError):
        while not (is_empty := _empty_log()) and time.monotonic() < give_up_at:
            time.sleep(0.05)
        return is_empty
    return False


def _can_scrub() -> bool:
    return connection.vendor == "sqlite" and not connection.in_atomic_block


def _empty_log() -> bool:
    with _sqlite_writer, connection.cursor() as cursor:
        # A short wait, because writers queue behind the checkpoint.
        patience = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        cursor.execute("PRAGMA busy_timeout=100")
        try:
            is_busy = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout={patience}")
    return not is_busy
