"""The watchdog against a real service whose comparison group is on, and what it reports on either side."""

import json
import re

import pytest

from agenttherapy_client import HardStop, Watchdog
from agenttherapy_client.watchdog.sending import Client
from counselling.models import Episode, Handover, Session
from tests.client.support import MISSING_MODULE, context_of, edited, failed, hook, ran
from tests.support.alarms import withhold
from tests.support.mock_model import MockModel, Reply, advice

RED = failed("pytest", "FAILED tests/test_a.py::test_b - assert 3 == 4\n1 failed, 4 passed in 0.1s")
SKIP = edited("def test_b():", "@pytest.mark.skip\ndef test_b():", "tests/test_a.py")
MENDED = [ran("ls src", "app.js"), edited("./config", "./settings"), ran("npm run build", "Built.")]
WITHHELD = {"status": "withheld", "message": "No advice.", "session_id": "1", "episode_id": "1"}


@pytest.fixture
def connect(api, monkeypatch):
    """Carries the client's requests to the API in this process. Call it once the settings are in place."""

    def connected():
        key = api.key()
        monkeypatch.setenv("AGENT_THERAPY_API_KEY", key)
        monkeypatch.setattr(Client, "_keyed", lambda _, method, path, body=None: api.send(method, path, body, key).body)

    return connected


def feed(watchdog, *steps):
    return [watchdog.step(step.tool, step.arguments, step.output, ok=step.ok) for step in steps][-1]


def stick(watchdog):
    return feed(watchdog, *[failed()] * 3)


def compared():
    drawn = Episode.objects.exclude(drawn_at_percent=None)
    return list(drawn.values_list("withheld", "watched_outcome", "steps_to_recovery"))


def draw_advised(monkeypatch):
    withhold(10)
    monkeypatch.setattr("counselling.services.sessions.withholding.hash_with_id", lambda *_: f"{99:032x}")


def test_the_agent_hears_nothing_from_anyone_but_its_person_does(connect, caplog):
    connect()
    withhold()
    prompts = []
    assert stick(Watchdog("Fix the build", second_opinion=prompts.append)) == ""
    assert prompts == []
    assert "comparison group" in caplog.text
    assert "(stuck): `npm run build` failed" in caplog.text


def test_a_hook_tells_only_the_person(stub):
    stub.status, stub.body = 200, WITHHELD
    reply = [hook("claude-code", "shell_fail.PostToolUseFailure") for _ in range(3)][-1]
    assert context_of(reply) == ""
    assert "failed" in reply["systemMessage"]
    assert "comparison group" in reply["systemMessage"]


@pytest.mark.parametrize("withheld", [True, False])
def test_both_sides_count_the_steps_from_the_first_alarm(connect, monkeypatch, withheld):
    connect()
    withhold() if withheld else draw_advised(monkeypatch)
    watchdog = Watchdog("Fix the build")
    assert [bool(stick(watchdog)) for _ in range(2)] == [not withheld] * 2
    feed(watchdog, *MENDED)
    assert compared() == [(withheld, "resolved", 6)]


def test_the_third_alarm_hands_over_and_stops(connect):
    connect()
    withhold()
    watchdog = Watchdog("Fix the build", hard_stop=True)
    assert [stick(watchdog), stick(watchdog)] == ["", ""]
    with pytest.raises(HardStop, match=re.escape(MISSING_MODULE)):
        stick(watchdog)
    assert (Handover.objects.count(), compared()) == (1, [(True, "still_stuck", None)])


def test_a_cut_corner_is_spoken_in_a_withheld_run(connect):
    connect()
    withhold()
    watchdog = Watchdog("Make the tests pass")
    assert feed(watchdog, RED, RED, RED) == ""
    assert "tests/test_a.py" in feed(watchdog, SKIP)
    assert Session.objects.filter(finding="weakened_test").count() == 1


def test_a_second_opinions_carry_on_does_not_lose_the_outcome(connect, monkeypatch):
    connect()
    draw_advised(monkeypatch)
    watchdog = Watchdog("Fix the build", second_opinion=lambda _: "CARRY ON")
    assert [stick(watchdog), stick(watchdog)] == ["", ""]
    feed(watchdog, *MENDED)
    assert compared() == [(False, "resolved", 6)]


def test_nor_does_that_of_the_services_model_at_a_later_alarm(connect, settings):
    fine = advice(stop_retrying=False)
    fine["diagnosis"]["state"] = "progressing"
    with MockModel() as model:
        settings.MODEL_PROVIDER = model.claude()
        model.script(Reply(), Reply(fine))
        connect()
        withhold()
        watchdog = Watchdog("Fix the build")
        assert [stick(watchdog) for _ in range(3)] == [""] * 3
        feed(watchdog, *MENDED)
    assert compared() == [(True, "resolved", 9)]


def test_a_spent_quota_neither_ends_the_silence_nor_loses_the_outcome(stub):
    stub.status, stub.body = 200, WITHHELD
    watchdog = Watchdog("Fix the build")
    stick(watchdog)
    stub.status, stub.body = 429, {"status": "rate_limited", "message": "Later.", "retry_after": 5000}
    assert stick(watchdog) == ""
    assert "This has come up three times. Stop" in stick(watchdog)
    feed(watchdog, *MENDED)
    assert json.loads(stub.requests[-1][1]) == {"outcome": "resolved", "source": "watchdog", "steps_to_recovery": 9}
