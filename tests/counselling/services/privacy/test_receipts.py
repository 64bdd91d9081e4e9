import sqlite3
from contextlib import closing, contextmanager

import pytest
from django.db import OperationalError, connection

from accounts import database
from counselling.models import DeletionRequest, ErasureReceipt
from counselling.services.privacy import deletions, receipts
from tests.support.api import ask
from tests.support.deletion_requests import approve, send
from tests.support.pages import visitor, words
from tests.support.servers import eventually
from tests.support.service import running

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite's files")


@contextmanager
def reading(service):
    with closing(sqlite3.connect(service.folder / "data/agenttherapy.sqlite3")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM counselling_transcript").fetchone()
        yield


@pytest.mark.slow
def test_a_deletion_past_a_long_reader_gets_a_receipt_and_is_finished_unasked_even_after_a_kill():
    with running() as service:
        key = service.key()
        service.counsel(key, ask(task_summary="Fix the echidna build"))
        with reading(service):
            reply = service.send("DELETE", "/v1/me/data", key=key)
            assert (reply.code, reply.body["clearing_disk"], reply.body["deleted"]["sessions"]) == (200, True, 1)
            assert "still on the server's disk" in reply.body["message"]
            service.kill(service.process)
            service.start()
            assert service.holds("echidna")
        eventually(lambda: not service.export(key)["receipts"][0]["clearing_disk"])
        assert not service.holds("echidna")


def test_a_disk_that_fails_after_the_commit_fails_no_deletion(api, key, monkeypatch):
    def full():
        raise OperationalError("database or disk is full")

    api.counsel(key)
    with monkeypatch.context() as broken:
        broken.setattr(database, "_empty_log", full)
        broken.setattr(database, "_can_scrub", lambda: True)
        assert api.send("DELETE", "/v1/me/data", key=key).body["clearing_disk"]
        assert "still on the server's disk" in words(visitor().post("/my-key/revoke", {"key": key}))
    receipts.run_due()
    assert not ErasureReceipt.objects.filter(clearing_disk=True).exists()


def test_a_deletion_request_is_not_done_until_the_disk_is_clear(api, key, operator, monkeypatch):
    api.counsel(key)
    send("key_prefix", key)
    approve(operator, "keys")
    with monkeypatch.context() as held:
        held.setattr(deletions, "scrub_erased_bytes", lambda **_: False)
        deletions.run_due()
    assert DeletionRequest.objects.get().status == "approved"
    DeletionRequest.objects.update(due_at=DeletionRequest.objects.get().created_at)
    deletions.run_due()
    assert DeletionRequest.objects.values_list("status", "counts__sessions", "matches_left").get() == ("done", 1, False)
