import resource

import pytest
from django.db import connection

from tests.support.service import prepared


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL syncs each commit unless it is told otherwise")
def test_sqlite_syncs_each_commit_before_the_reply(db):
    full = 2
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA synchronous").fetchone() == (full,)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
@pytest.mark.slow
def test_it_is_unhealthy_while_nothing_can_be_written():
    with prepared() as service:
        service.start()
        key, usual = service.key(), resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
        assert service.send("GET", "/healthz").verdict == service.counsel(key).verdict == (503, "unavailable")
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, usual)
        assert service.send("GET", "/healthz").verdict == service.counsel(key).verdict == (200, "ok")
