import re
import time
from functools import partial

import pytest
from standardwebhooks import Webhook

from agenttherapy.server.rate_counters import REST_SECONDS, SharedCounters
from counselling.services.background import JOBS
from tests.faults.cluster import Portal, metric, timed, two_workers
from tests.faults.receiver import receiving
from tests.support.api import ask, at_once
from tests.support.servers import Redis, children, eventually
from tests.support.service import CELERY

pytestmark = pytest.mark.faults

APPROVE_DELETION = """
from counselling.services.privacy import deletions
request = deletions.file_request("key_prefix", "{prefix}", contact="", explanation="", address="test")
deletions.approve(User.objects.first(), request, [ApiKey.objects.get(prefix="{prefix}").pk], "keys", "In person")
"""


@pytest.fixture(scope="module")
def receiver():
    with receiving() as started:
        yield started


@pytest.fixture(scope="module")
def cluster(receiver):
    with two_workers(webhook_url=receiver.url) as started:
        started.service.start_celery_worker("--concurrency=2")
        started.service.spawn(*CELERY, "beat")
        eventually(lambda: metric(started.service, "agenttherapy_retention_finished_timestamp_seconds"))
        yield started


@pytest.fixture
def database(cluster, receiver):
    receiver.ids.clear()
    with cluster.postgresql.connect() as connection:
        yield connection


def approve_deletion(service, key):
    service.manage("shell", "--command", APPROVE_DELETION.format(prefix=service.me(key)["key_prefix"]))


def celery_has_every_job(cluster):
    with cluster.redis.connect() as redis:
        eventually(lambda: len(redis.keys("*celery-runs-*")) == len(JOBS))
    # A worker that has found Redis away asks it nothing for a while.
    time.sleep(REST_SECONDS)


def escalate(service):
    assert service.counsel(service.key(), ask(concern="person_at_risk")).body["escalation"]["required_now"]


def unfinished_jobs(database):
    tables = ("counselling_deletionrequest", "counselling_webhookdelivery")
    return sum(database.execute(f"SELECT count(due_at) FROM {table}").fetchone()[0] for table in tables)


@pytest.mark.parametrize("outage", ["down", "frozen"])
def test_without_redis_counselling_goes_on_under_the_databases_limits(cluster, outage):
    service = cluster.service
    with getattr(cluster.redis, outage)():
        key = service.key()
        first, seconds = timed(service.counsel, key, ask(episode_id="e"))
        assert (first.verdict, seconds < 3) == ((200, "ok"), True)
        assert service.counsel(key, ask(episode_id="e")).body["status"] == "ok"
        assert service.counsel(key, ask(episode_id="e")).body["status"] == "cap_reached"
        replies = at_once(*[partial(service.counsel, key)] * 25)
        assert sorted(reply.code for reply in replies) == [200] * 18 + [429] * 7


def test_without_redis_the_server_does_the_background_work(cluster, receiver, database):
    service, key = cluster.service, cluster.service.key()
    service.counsel(key)
    eventually(lambda: not unfinished_jobs(database))
    receiver.ids.clear()
    with cluster.redis.down():
        approve_deletion(service, key)
        escalate(service)
        eventually(lambda: not unfinished_jobs(database))
    assert (service.export(key)["sessions"], len(receiver.ids)) == ([], 1)


def test_a_webhook_that_was_given_up_is_resent_by_celery_under_its_id(cluster, receiver, database):
    service = cluster.service
    celery_has_every_job(cluster)
    receiver.status = 500
    escalate(service)
    failed = "SELECT 1 FROM counselling_webhookdelivery WHERE last_result = 'HTTP 500' AND status = %s"
    eventually(lambda: database.execute(failed, ["waiting"]).fetchone())
    database.execute("UPDATE counselling_webhookdelivery SET attempts = 8, due_at = now() WHERE due_at IS NOT NULL")
    eventually(lambda: database.execute(failed, ["failed"]).fetchone())

    receiver.status, refused = 204, len(receiver.ids)
    portal = Portal(service)
    secret = re.search(r"whsec_[\w+/=]+", portal.read("hand-overs"))[0]
    portal.post("hand-overs/send-again")
    eventually(lambda: not unfinished_jobs(database))
    assert receiver.ids == [receiver.ids[0]] * (refused + 1)
    message = Webhook(secret).verify(*receiver.messages[-1])
    assert "webhook delivered" in portal.read(f"hand-overs/{message['data']['handover_id']}")
    senders = {event["pid"] for event in service.events if event["event"] == "webhook not delivered"}
    assert senders
    assert senders <= set(children(service.celery_worker.pid))


def test_a_receiver_that_takes_seven_seconds_gets_one_message(cluster, receiver, database):
    receiver.answering.clear()
    escalate(cluster.service)
    eventually(lambda: receiver.ids)
    time.sleep(7)
    receiver.answering.set()
    eventually(lambda: not unfinished_jobs(database))
    assert len(receiver.ids) == 1


def test_jobs_whose_celery_worker_is_killed_complete_later(cluster, receiver, database):
    service, key = cluster.service, cluster.service.key()
    service.counsel(key)
    celery_has_every_job(cluster)
    with cluster.postgresql.connect() as obstacle, obstacle.transaction():
        # Both jobs start and cannot end: the deletion waits for these rows, the webhook for its reply.
        obstacle.execute("SELECT 1 FROM counselling_transcript FOR UPDATE")
        approve_deletion(service, key)
        eventually(lambda: database.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
        receiver.answering.clear()
        escalate(service)
        eventually(lambda: receiver.ids)
        service.kill(service.celery_worker)
    receiver.answering.set()
    assert (unfinished_jobs(database), len(service.export(key)["sessions"])) == (2, 1)

    # No worker is started again: the server takes over.
    eventually(lambda: not unfinished_jobs(database), seconds=90)
    held = service.export(key)
    assert (held["sessions"], [receipt["deleted"]["sessions"] for receipt in held["receipts"]]) == ([], [1])
    assert receiver.ids == [receiver.ids[0]] * 2


def test_with_redis_and_no_celery_a_new_server_purges_deletes_and_posts():
    with (
        receiving() as receiver,
        two_workers(webhook_url=receiver.url) as alone,
        alone.postgresql.connect() as database,
    ):
        service, old, unwanted = alone.service, alone.service.key(), alone.service.key()
        service.counsel(old)
        database.execute("UPDATE counselling_episode SET created_at = now() - interval '91 days'")
        eventually(lambda: metric(service, "agenttherapy_retention_finished_timestamp_seconds"))
        database.execute("UPDATE counselling_retentionschedule SET due_at = now() + interval '1 year'")
        service.counsel(unwanted)
        approve_deletion(service, unwanted)
        escalate(service)
        eventually(lambda: not unfinished_jobs(database) and not service.export(old)["sessions"])
        assert (service.export(unwanted)["sessions"], len(receiver.ids)) == ([], 1)


def test_a_used_sign_on_token_is_noted_in_redis_and_not_taken_for_an_outage(caplog):
    with Redis() as redis:
        counters = SharedCounters(redis.url, {})
        assert [counters.add(key="jti", value=True, timeout=59.5) for _ in range(2)] == [True, False]
    assert caplog.records == []
