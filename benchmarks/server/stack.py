"""The service under measurement: by default one worker, on SQLite alone or on PostgreSQL with Redis."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from tests.support.servers import PostgreSQL, Redis
from tests.support.service import prepared

DATABASES = ("SQLite", "PostgreSQL")
CONNECTIONS = 16
NO_LIMIT = 10_000_000


@contextmanager
def serving(database: str, workers: int = 1) -> Iterator[tuple[Any, list[str]]]:
    """The service, and a key for each connection."""
    with ExitStack() as stack:
        settings: dict[str, object] = {"requests_per_minute": NO_LIMIT, "sessions_per_day": NO_LIMIT}
        if database == "PostgreSQL":
            settings["database_url"] = stack.enter_context(PostgreSQL(fsync=True)).url
            settings["redis_url"] = stack.enter_context(Redis()).url
        service = stack.enter_context(prepared("--workers", str(workers), **settings))
        service.environment["DJANGO_SETTINGS_MODULE"] = "benchmarks.server.settings"
        service.manage("migrate", "--run-syncdb")
        service.start()
        yield service, [service.key() for _ in range(CONNECTIONS)]


def megabytes(pid: int, measure: str = "VmRSS") -> float:
    """VmRSS is a process's memory now, and VmHWM its peak. Linux only."""
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{measure}:")[2].split()[0]) / 1024
