"""Erasure and deletion requests on PostgreSQL, with two workers and Celery, through the API and the pages."""

import re
import shutil
import subprocess
from functools import partial

import pytest

from tests.faults.cluster import start_both, two_workers
from tests.support.api import ask, at_once
from tests.support.manual import code_blocks, run_commands
from tests.support.pages import failing
from tests.support.servers import eventually, program

pytestmark = pytest.mark.faults

ASK_AND_APPROVE = """
from django.test import Client
visitor, operator = Client(HTTP_HOST="localhost"), Client(HTTP_HOST="localhost")
operator.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
status = visitor.post("/deletion", {{"kind": {kind!r}, "identifier": {identifier!r}, "contact": "the numbat desk"}}).url
url = f"/portal/deletions/{{DeletionRequest.objects.latest('pk').pk}}"
import re
keys = re.findall(r'id="key-(\\d+)"', operator.get(url).text)
form = {{"approve": "", "keys": keys, "scope": {scope!r}, "ownership_check": "In person"}}
assert operator.post(url, form).status_code == 302
print(status)
"""


@pytest.fixture(scope="module")
def cluster():
    with two_workers(sessions_per_day=10_000) as started:
        started.service.start_celery_worker("--beat")
        yield started


def dump(cluster):
    command = [program("pg_dump"), "--data-only", cluster.postgresql.url]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.lower()


def receipt_for(service, kind, identifier, scope="matches"):
    code = ASK_AND_APPROVE.format(kind=kind, identifier=identifier, scope=scope)
    status = service.manage("shell", "--command", code).split()[-1]
    eventually(lambda: "<h2>Receipt" in service.send("GET", status).body, seconds=60)
    return " ".join(re.sub(r"<[^>]+>", " ", service.send("GET", status).body).split())


def test_an_erasure_that_races_with_requests_leaves_nothing_that_it_counted(cluster):
    service, key = cluster.service, cluster.service.key(agent_name="echidna")
    service.counsel(key, ask(task_summary="Fix the echidna build", run_id="echidna", concern="person_at_risk"))
    erased, *asked = at_once(
        partial(service.send, "DELETE", "/v1/me/data", key=key), *[partial(service.counsel, key)] * 8
    )
    assert (erased.code, {reply.code for reply in asked} <= {200, 404}) == (200, True)
    answered = {reply.body["session_id"] for reply in asked if reply.code == 200}
    left = {session["session_id"] for session in service.export(key)["sessions"]}
    assert left <= answered
    assert erased.body["deleted"]["transcripts"] == 1 + len(answered - left)
    assert "echidna" not in dump(cluster)


def test_a_phrase_leaves_every_table(cluster):
    service, key = cluster.service, cluster.service.key(agent_name="Größe Platypus")
    kept = service.counsel(key).body["session_id"]
    service.counsel(key, ask(run_id="job-platypus"))
    service.counsel(key, ask(attempts=failing("no PLATYPUS here"), concern="person_at_risk"))
    for task in ("Fix the build", "Fix the build", "Fix the platypus build"):
        service.counsel(key, ask(episode_id="capped", task_summary=task))
    assert "platypus" in dump(cluster)
    receipt = receipt_for(service, "phrase", "Platypus")
    assert all(line in receipt for line in ("Sessions 2", "Hand-overs 2", "Key names 1"))
    assert [word for word in ("platypus", "numbat") if word in dump(cluster)] == []
    assert kept in [session["session_id"] for session in service.export(key)["sessions"]]


def test_a_former_key_is_erased_and_revoked(cluster):
    service, old = cluster.service, cluster.service.key()
    service.counsel(old, ask(task_summary="Fix the wombat build"))
    new = service.send("POST", "/v1/me/key", key=old).body["api_key"]
    assert "Keys revoked 1" in receipt_for(service, "key_prefix", old[:14], "keys_and_revoke")
    assert (service.send("GET", "/v1/me", key=new).code, "wombat" in dump(cluster)) == (401, False)


@pytest.mark.parametrize("journal", ["kept", "lost"])
def test_the_start_after_a_restore_redoes_erasures_or_warns(journal, tmp_path):
    back_up, restore = code_blocks("PostgreSQL")
    with two_workers() as cluster:
        service, key = cluster.service, cluster.service.key()
        service.counsel(key, ask(task_summary="Fix the echidna build"))
        run_commands(back_up, service, tmp_path)
        service.send("DELETE", "/v1/me", key=key)
        service.kill_all()
        start_both(service)
        assert "journal" not in service.log  # a plain restart is no restore
        service.kill_all()
        with cluster.postgresql.down():
            shutil.rmtree(cluster.postgresql.folder / "data")
        if journal == "lost":
            shutil.rmtree(service.folder / "data")
        run_commands(restore, service, tmp_path)
        start_both(service)
        is_back = (service.send("GET", "/v1/me", key=key).code == 200, "echidna" in dump(cluster))
        assert (*is_back, "WARNING: this database comes from a backup" in service.log) == (journal == "lost",) * 3
