"""A backup, then deletions, then a restore."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from accounts import journal
from tests.support.api import ask
from tests.support.servers import eventually
from tests.support.service import prepared

pytestmark = pytest.mark.slow

FILE_REQUEST = """
from counselling.services.privacy import deletions
deletions.file_request("phrase", "platypus", contact="the numbat desk", explanation="", address="test")
"""
APPROVE = """
from counselling.services.privacy import deletions
deletions.approve(User.objects.get(), DeletionRequest.objects.get(), [ApiKey.objects.last()], "matches", "In person")
"""
ERASED = ("echidna", "platypus", "numbat")


@pytest.fixture(scope="module")
def before():
    """A stopped service on SQLite that has erased, revoked and rotated since its backup."""
    with prepared() as service:
        service.start()
        revoked, rotated = service.key(agent_name="echidna"), service.key()
        service.counsel(revoked, ask(task_summary="Fix the echidna build"))
        service.counsel(rotated, ask(task_summary="Fix the platypus build"))
        kept = service.counsel(rotated).body["session_id"]
        service.manage("shell", "--command", FILE_REQUEST)
        service.manage("backup", backup := service.folder / "backup")
        service.send("DELETE", "/v1/me", key=revoked)
        new = service.send("POST", "/v1/me/key", key=rotated).body["api_key"]
        service.manage("shell", "--command", APPROVE)
        eventually(lambda: b'"done"' in (service.folder / "data" / journal.FILE_NAME).read_bytes())
        service.kill_all()
        yield SimpleNamespace(data=service.folder / "data", backup=backup, dead=(revoked, rotated), new=new, kept=kept)


def restore(service, backup):
    command = [*service.program, "restore", backup]
    return subprocess.run(command, env=service.environment, capture_output=True, text=True, check=True).stderr


def assert_all_is_redone(service, before):
    assert [service.send("GET", "/v1/me/data", key=key).code for key in before.dead] == [401, 401]
    assert [session["session_id"] for session in service.export(before.new)["sessions"]] == [before.kept]
    assert list(filter(service.holds, ERASED)) == []


def test_a_restore_into_a_new_folder_redoes_it_all(before):
    with prepared() as service:
        said = restore(service, before.backup)
        assert ("erasures 2, revoked keys 1, replaced keys 1" in said, "WARNING" in said) == (True, False)
        assert list(filter(service.holds, ERASED)) == []
        service.start()
        assert_all_is_redone(service, before)


def test_without_the_journal_it_warns_and_can_be_given_it_later(before, tmp_path):
    moved = shutil.move(before.data, tmp_path / "moved")
    try:
        with prepared() as service:
            assert "WARNING" in restore(service, before.backup)
            service.start()
            assert service.holds("echidna")
            assert "erasures 2," in service.manage("redo_erasures", moved)
            assert_all_is_redone(service, before)
    finally:
        shutil.move(moved, before.data)


def test_a_folder_with_no_journal_is_refused(tmp_path):
    with pytest.raises(CommandError, match=r"holds no erasures\.jsonl"):
        call_command("redo_erasures", tmp_path)


def test_a_torn_line_spoils_no_other(db, settings, tmp_path, django_capture_on_commit_callbacks):
    settings.DATA_DIR = tmp_path
    (tmp_path / journal.FILE_NAME).write_text('\n{"what": "revo')
    with django_capture_on_commit_callbacks(execute=True):
        journal.record("revoked", key="agent-1")
    assert [entry["key"] for entry in journal.read(tmp_path)] == ["agent-1"]
