import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Installation
from counselling.models import RetentionSchedule
from tests.support.api import ask
from tests.support.manual import MANUAL
from tests.support.servers import eventually

TOKEN = "only-for-the-tests"


@pytest.mark.parametrize(("configured", "sent"), [(None, ""), (None, "None"), (TOKEN, ""), (TOKEN, "wrong")])
def test_only_the_token_opens_them(api, settings, configured, sent):
    settings.METRICS_TOKEN = configured
    assert api.send("GET", "/metrics", key=sent).verdict == (401, "unauthorized")


def test_the_gauges_come_from_the_database(api, key, settings):
    settings.METRICS_TOKEN = TOKEN
    api.counsel(key, ask(concern="person_at_risk"))
    RetentionSchedule.objects.create(due_at=timezone.now() - timedelta(hours=1))
    text = api.send("GET", "/metrics", key=TOKEN, host="machine-7.internal").body
    assert "agenttherapy_handovers_open 1.0" in text
    assert 'agenttherapy_background_overdue_seconds{kind="retentionschedule"} 360' in text
    assert 'agenttherapy_background_overdue_seconds{kind="webhookdelivery"} 0.0' in text


def test_a_purge_that_never_ran_or_is_far_off_is_overdue(api, settings):
    def overdue():
        text = api.send("GET", "/metrics", key=TOKEN).body
        return round(float(re.search(r'overdue_seconds{kind="retentionschedule"} (.+)', text)[1]) / 3600)

    settings.METRICS_TOKEN = TOKEN
    Installation.objects.create(created_at=timezone.now() - timedelta(hours=2))
    assert overdue() == 2
    RetentionSchedule.objects.create(due_at=timezone.now() + timedelta(hours=5))
    assert overdue() == 5
    RetentionSchedule.objects.update(due_at=timezone.now() + timedelta(minutes=10))
    assert overdue() == 0


def test_a_real_server_has_those_in_the_manual_and_no_callers_text(service):
    def scrape():
        return service.send("GET", "/metrics", key=service.environment["AGENT_THERAPY_METRICS_TOKEN"]).body

    service.report(service.key(), "numbat", "resolved")
    service.send("GET", "/numbat")
    names = set(re.findall(r"# TYPE (agenttherapy_\w+)", scrape()))
    assert {name for name in names if not name.endswith("_created")} == set(
        re.findall(r"^\| `(agenttherapy_\w+)`", MANUAL, re.MULTILINE)
    )
    assert 'agenttherapy_requests_total{code="404",method="POST",route="api:outcome"}' in scrape()
    assert "numbat" not in scrape()
    # The server's own thread does this, or Celery in a run on Redis.
    eventually(lambda: "\nagenttherapy_retention_finished_timestamp_seconds 0.0" not in scrape())


@pytest.mark.parametrize("route", ["api:counsel", "mcp"])
def test_the_log_ties_a_session_to_the_requests_id(service, route):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "counsel_agent", "arguments": ask()}}
    path, body = ("/mcp", call) if route == "mcp" else ("/v1/counsel", ask())
    reply = service.send("POST", path, body, service.key(), accept="application/json")

    def logged():
        events = [event for event in service.events if event.get("request") == reply.headers["X-Request-ID"]]
        return len(events) == 2 and events

    session, request = eventually(logged)
    assert session["session"] in str(reply.body)
    assert (request["route"], request["method"], request["code"]) == (route, "POST", 200)
