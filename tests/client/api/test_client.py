import json
import re
from typing import get_args

import pytest

from agenttherapy_client import Client, ServiceError, __version__
from agenttherapy_client.api import shapes
from agenttherapy_client.errors import InputError
from agenttherapy_client.settings import DEFAULT_URL, load_settings
from agenttherapy_client.skill import recovery_skill
from counselling.contract import replies, requests, vocabulary
from tests.client.support import SECRET
from tests.support.api import FAILED_BUILD
from tests.support.service import CHECKOUT, free_port


def refusal(call):
    with pytest.raises(ServiceError) as raised:
        call()
    return raised.value


def test_from_nothing_to_advice_and_back(service):
    client = Client(service.url)
    first_key = client.register("tester")
    assert refusal(lambda: client.counsel("Fix the build")).status == "terms_required"
    client.accept_terms(client.terms()["terms_version"])
    answer = client.counsel("Fix the build", attempts=[FAILED_BUILD] * 3)
    assert client.report_outcome(answer["session_id"], "resolved")["episode_closed"] is True
    assert client.rotate_key() != first_key
    assert (client.me()["sessions_today"], len(client.export_data()["sessions"])) == (1, 1)
    assert client.delete_data()["deleted"]["sessions"] == 1
    client.revoke_key()
    assert refusal(client.me).status == "unauthorized"


def test_a_whole_log_is_shortened_and_counselled(held):
    log = "Compiling a module of the app\n" * 10_000 + "Error: Cannot find module './config'"
    answer = Client().counsel("Fix the build", attempts=[{"action": "npm run build", "error": log}])
    assert (answer["diagnosis"]["cause"], len(answer["notes"])) == ("missing_file", 1)


def test_a_refusal_names_the_field(held):
    assert "task_summary" in str(refusal(lambda: Client().counsel(" ")))


def test_text_is_redacted_and_ids_are_left_alone(stub):
    task = "write to a@example.com"
    refusal(lambda: Client().counsel(task, attempts=[{"action": f"use {SECRET}"}], episode_id="4111111111111111"))
    sent = json.loads(stub.requests[0][1])
    assert sent["task_summary"] == "write to [REDACTED:email]"
    assert SECRET not in sent["attempts"][0]["action"]
    assert sent["episode_id"] == "4111111111111111"


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_not_followed(stub, status):
    stub.status = status
    assert refusal(Client().me).status == "bad_address"
    assert [path for path, _ in stub.requests] == ["/v1/me"]


def test_a_trickling_reply_meets_the_deadline(stub):
    stub.seconds_per_byte = 0.05
    assert "did not answer within 0.2 seconds" in str(refusal(Client(timeout=0.2).me))


def test_bad_addresses_and_keys_are_named():
    closed = f"http://127.0.0.1:{free_port()}"
    assert refusal(Client(closed, "dummy").me).status == "unreachable"
    assert refusal(Client(closed.removeprefix("http://"), "dummy").me).status == "bad_address"
    assert refusal(Client(closed, "two\nlines").me).status == "unauthorized"
    assert "No key is set" in str(refusal(Client(closed).me))


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, ("http://saved", "saved")),
        ({"AGENT_THERAPY_URL": " http://saved/mcp/\r"}, ("http://saved", "saved")),
        ({"AGENT_THERAPY_URL": "http://other"}, ("http://other", "")),
        ({"AGENT_THERAPY_API_KEY": "own\n"}, ("http://saved", "own")),
        ({"CLAUDE_PLUGIN_OPTION_URL": "", "CLAUDE_PLUGIN_OPTION_API_KEY": "plugin"}, ("http://saved", "plugin")),
        ({"AGENT_THERAPY_URL": "http://other", "CLAUDE_PLUGIN_OPTION_API_KEY": "plugin"}, ("http://other", "")),
    ],
)
def test_a_key_stays_with_its_address(home, monkeypatch, variables, expected):
    assert load_settings() == (DEFAULT_URL, "", False, "")
    (home / ".config/agent-therapy").mkdir(parents=True)
    (home / ".config/agent-therapy/settings.json").write_text('\ufeff{"url": "http://saved", "api_key": "saved"}')
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert load_settings()[:2] == expected


def test_broken_settings_are_named(home):
    (home / ".config/agent-therapy").mkdir(parents=True)
    (home / ".config/agent-therapy/settings.json").write_text("{")
    with pytest.raises(InputError, match=r"settings\.json cannot be read"):
        load_settings()


def test_the_types_match_the_contract():
    for name in ("Signature", "Concern", "Outcome"):
        assert set(get_args(getattr(shapes, name))) == set(getattr(vocabulary, name))
    assert set(shapes.Advice.__annotations__) == set(replies.Answer.model_fields)
    assert set(shapes.CapReached.__annotations__) == set(replies.CapReached.model_fields)
    assert {*shapes.CounselFields.__annotations__, "task_summary", "client", "notes"} == set(
        requests.CounselRequest.model_fields
    )


def test_the_skills_example_gets_advice(service):
    example = re.search(r"<<'JSON'\n(.*?)\nJSON", recovery_skill(), re.DOTALL)[1]
    assert service.counsel(service.key(), json.loads(example)).verdict == (200, "ok")


def test_the_plugin_has_the_clients_version():
    assert json.loads((CHECKOUT / "client/.claude-plugin/plugin.json").read_text())["version"] == __version__


@pytest.mark.parametrize("form", ["http://127.0.0.1:{wrapped}", "http://127.0.0.1:{port}/?page=1", "127.0.0.1:{port}"])
def test_a_malformed_address_is_refused_before_anything_is_sent(stub, form):
    with pytest.raises(ServiceError, match="must look like"):
        Client(form.format(port=stub.server_port, wrapped=stub.server_port + 2**16), "dummy").me()
    assert stub.requests == []
