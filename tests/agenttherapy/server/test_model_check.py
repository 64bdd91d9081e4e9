import os
import signal
import subprocess
import sys

import pytest

from agenttherapy.server import model_check
from counselling.models import ModelBudget
from tests.support.mock_model import MockModel, Reply
from tests.support.servers import eventually
from tests.support.service import CHECKOUT, prepared

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def model(settings):
    with MockModel() as mock:
        settings.MODEL_PROVIDER = mock.claude(model="m")
        yield mock


def told():
    lines = []
    model_check.start(lines.append, on_a_terminal=True).join()
    return lines


def test_a_model_that_works(model):
    (line,) = told()
    assert f"m at 127.0.0.1:{model.server_port} answered a made-up case" in line
    assert (len(model.requests), ModelBudget.objects.count()) == (1, 0)


def test_it_says_why_not_and_how_often_and_sends_nothing_of_a_key(model, api):
    model.script(Reply(), Reply(text="No."), Reply(status=401))
    key = api.key()
    api.counsel(key), api.counsel(key)
    verdict, history = told()
    assert "no usable answer to a made-up case: unauthorized. The credentials" in verdict
    assert history.endswith("stood in for 1 of 2, invalid_reply 1.")
    first, _, ours = (sent.body["messages"][0]["content"] for sent in model.requests)
    assert ("npm" in first, "npm" in ours, "report.py" in ours) == (True, False, True)


def test_nothing_waits_for_a_model_that_hangs(model):
    model.script(Reply(hang=True))
    lines = []
    check = model_check.start(lines.append, on_a_terminal=True)
    assert (check.daemon, lines) == (True, [])
    model.closing.set()
    check.join()
    assert "unreachable" in lines[0]


def test_an_unattended_start_makes_no_call_at_once(model):
    check = model_check.start(print, on_a_terminal=False)
    check.join(0.2)
    assert (check.is_alive(), model.requests) == (True, [])
    check.cancel()


@pytest.mark.parametrize("setting", ["MODEL_CHECK", "MODEL_CALLS_PER_DAY", "MODEL_PROVIDER"])
def test_it_can_be_off(model, settings, setting):
    setattr(settings, setting, None)
    assert model_check.start(print, on_a_terminal=True) is None


@pytest.mark.slow
def test_serve_answers_and_stops_while_its_check_hangs():
    screen, terminal = os.openpty()
    with (
        MockModel(Reply(hang=True)) as model,
        prepared(openai_base_url=model.url, model="m", model_deadline_seconds=600) as service,
    ):
        command = [sys.executable, CHECKOUT / "manage.py", "serve", "--port", str(service.port)]
        service.process = subprocess.Popen(command, env=service.environment, stdout=terminal)
        try:
            eventually(lambda: model.requests, seconds=60)
            assert service.send("GET", "/healthz").code == 200
            service.process.send_signal(signal.SIGTERM)
            assert service.process.wait(60) == 0
        finally:
            service.process.kill()
    assert f"m at 127.0.0.1:{model.server_port}" in os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
