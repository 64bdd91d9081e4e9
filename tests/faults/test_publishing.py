"""Publishing terms, with two workers on PostgreSQL and Celery running."""

import pytest

from tests.faults.cluster import two_workers
from tests.support.servers import eventually

pytestmark = pytest.mark.faults

SCHEDULE_TWO_AT_ONCE = """
from datetime import timedelta
from functools import partial
from django.utils import timezone
from accounts.refusals import Conflict
from accounts.services import publishing
from tests.support.api import at_once

def schedule(draft, read, days):
    try:
        publishing.publish(User.objects.first(), draft, timezone.now() + timedelta(days), read=read)
    except Conflict:
        print("refused")

drafts = [TermsVersion.objects.create(version=name, summary=name, text=name) for name in {names}]
at_once(*(partial(schedule, each, publishing.publishing_fingerprint(each), 7 + each.pk) for each in drafts))
"""
PUBLISH_NOW = """
from accounts.services import publishing
draft = TermsVersion.objects.create(version="urgent", summary="An urgent clause.", text="t")
publishing.publish(User.objects.first(), draft, read=publishing.publishing_fingerprint(draft))
"""
DATES_ARRIVE = "UPDATE accounts_termsversion SET effective_at = now() + interval '1 s' WHERE effective_at > now()"


def test_one_schedule_wins_takes_effect_unasked_and_never_undoes_later_terms():
    with two_workers() as cluster, cluster.postgresql.connect() as database:
        service = cluster.service
        service.start_celery_worker("--beat")
        early, late = service.key(), service.key()

        def schedule(*names):
            printed = service.manage("shell", "--command", SCHEDULE_TWO_AT_ONCE.format(names=names))
            assert printed.count("refused") == 1
            return service.send("GET", "/v1/terms").body["upcoming"]["terms_version"]

        winner = schedule("a", "b")
        assert (service.accept(early, winner).code, service.counsel(late).code) == (200, 200)
        database.execute(DATES_ARRIVE)
        eventually(lambda: service.me(late)["terms_version"] == winner)
        assert {(service.counsel(early).code, service.counsel(late).code) for _ in range(6)} == {(200, 403)}

        overtaken = schedule("c", "d")
        service.manage("shell", "--command", PUBLISH_NOW)
        assert database.execute(DATES_ARRIVE).rowcount == 0
        assert service.accept(early, overtaken).verdict == (409, "terms_outdated")
        refusal = service.counsel(early).body
        assert (refusal["terms_version"], refusal["changes"]["since_version"]) == ("urgent", winner)
