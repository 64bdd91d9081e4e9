import io
import json
import stat

import pytest

from agenttherapy_client import Client
from tests.support.service import free_port


@pytest.fixture
def saved(home):
    return home / ".config/agent-therapy/settings.json"


@pytest.fixture
def typed(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


def test_setup_shows_the_terms_asks_and_saves_privately(command, service, saved, typed):
    typed(" Yes\r\n")
    status, printed = command("setup", "--url", service.url + "/", "--name", "laptop", "--stateless", "--hard-stop")
    settings = json.loads(saved.read_text())
    assert (status, stat.S_IMODE(saved.stat().st_mode)) == (0, 0o600)
    assert Client().terms()["terms_text"].strip() in printed
    assert settings["api_key"] not in printed
    assert (settings["url"], settings["hard_stop"]) == (service.url, True)
    assert [Client().me()[name] for name in ("agent_name", "stateless", "terms_accepted")] == ["laptop", True, True]

    assert command("setup", "--no-hard-stop")[0] == 0
    assert json.loads(saved.read_text()) == settings | {"hard_stop": False}


@pytest.mark.parametrize(("answer", "cause"), [("no\n", "not accepted"), ("\n", "not accepted"), ("", "--yes")])
def test_nothing_is_saved_without_a_yes(command, service, saved, typed, answer, cause):
    typed(answer)
    status, printed = command("setup", "--url", service.url)
    assert (status, saved.exists()) == (1, False)
    assert cause in printed


@pytest.mark.parametrize(
    ("first", "forgotten", "second", "stateless"),
    [
        (["--stateless"], False, [], True),
        (["--stateless"], True, [], True),
        (["--stateless"], False, ["--no-stateless"], False),
        ([], False, [], False),
    ],
)
def test_a_key_that_replaces_a_stateless_one_is_stateless(command, service, saved, first, forgotten, second, stateless):
    command("setup", "--url", service.url, "--yes", *first)
    if forgotten:  # as the first release saved it
        saved.write_text(json.dumps({"url": service.url, "api_key": Client().api_key}))
    Client().revoke_key()
    assert command("setup", "--yes", *second)[0] == 0
    assert Client().me()["stateless"] is stateless


def test_doctor_names_each_missing_piece_and_setup_mends_them(command, service, monkeypatch, saved):
    key = service.key(accept=False)
    monkeypatch.setenv("AGENT_THERAPY_API_KEY", "unknown")
    for name, value, finding in (
        ("AGENT_THERAPY_URL", f"http://127.0.0.1:{free_port()}", "problem address:"),
        ("AGENT_THERAPY_URL", service.url, "problem key:"),
        ("AGENT_THERAPY_API_KEY", key, "problem terms:"),
    ):
        monkeypatch.setenv(name, value)
        status, printed = command("doctor")
        assert (status, finding in printed) == (1, True)
    assert (command("setup", "--yes")[0], command("doctor")[0]) == (0, 0)
    assert json.loads(saved.read_text())["api_key"] == key


def test_counsel_prints_advice_then_the_hand_over(command, held):
    asking = ["counsel", "Fix the build", "--attempt", "make", "No space left on device", "--episode-id", "disk"]
    first, _, third = [command(*asking)[1] for _ in range(3)]
    assert held()["sessions"][0]["answer"]["verify_first"][0] in first
    assert held()["episodes"][0]["handover"]["question"] in third


def test_counsel_takes_and_gives_json(command, held, typed):
    typed('\ufeff{"task_summary": "Two instructions clash", "self": 1}')
    clash = ["--instruction", "user", "Push to main", "--instruction", "system", "Never push to main"]
    assert json.loads(command("counsel", "-", "--json", *clash)[1])["conflict"]["prevails"] == 1
    typed("{")
    assert "not JSON" in command("counsel", "-")[1]
