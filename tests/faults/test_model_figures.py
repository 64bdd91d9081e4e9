from functools import partial

import pytest

from tests.faults.cluster import Portal, metric, two_workers, with_model
from tests.support.api import at_once
from tests.support.mock_model import MockModel, Reply
from tests.support.servers import eventually

pytestmark = pytest.mark.faults


def test_the_dashboard_counts_what_the_model_was_asked_through_every_worker():
    replies = [*[Reply()] * 6, Reply(text="not JSON")]
    with MockModel(*replies) as model, two_workers(model_calls_per_day=8, **with_model(model, 30)) as cluster:
        service = cluster.service
        service.start_celery_worker("--beat")
        answers = at_once(*[partial(service.counsel, service.key()) for _ in range(11)])
        assert sorted(answer.body["counsellor"] for answer in answers) == ["builtin"] * 5 + ["claude"] * 6
        assert len(model.requests) == metric(service, "agenttherapy_model_calls_today") == 8
        eventually(lambda: metric(service, "agenttherapy_retention_finished_timestamp_seconds"))
        dashboard = Portal(service).read("")
    # Each of the 8 calls took 120 tokens in and 45 out, whether or not its reply was used.
    for figure in ("Calls today 8 of 8", "Its answers 6", "960 in, 360 out", "Fallbacks 5"):
        assert figure in dashboard
