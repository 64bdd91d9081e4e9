"""Today's server, started on what c373e1e stored: on SQLite, or on PostgreSQL in a run that has it."""

import json
import os
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.faults.cluster import METRICS_TOKEN, metric
from tests.faults.receiver import receiving
from tests.support.api import ask
from tests.support.pages import failing
from tests.support.servers import eventually, fresh_database
from tests.support.service import prepared
from tests.upgrade import stored
from tests.upgrade.write import KEY_START, PASSWORD

pytestmark = pytest.mark.slow

SETTINGS = {"requests_per_minute": 1000, "metrics_token": METRICS_TOKEN}
READ_THE_PORTAL = """
from django.test import Client
browser = Client(HTTP_HOST="localhost")
browser.post("/portal/sign-in", {{"username": "operator", "password": "{password}"}})
for path in {paths}:
    page = browser.get(path)
    assert page.status_code == 200, path
    print(page.text)
"""


@pytest.fixture(scope="module")
def upgraded():
    with ExitStack() as stack:
        server_url = os.environ.get("TEST_DATABASE_URL")
        database_url = stack.enter_context(fresh_database(server_url)) if server_url else ""
        receiver = stack.enter_context(receiving())
        service = stack.enter_context(prepared(database_url=database_url, webhook_url=receiver.url, **SETTINGS))
        old = stored.load("postgresql" if database_url else "sqlite")
        stored.put_in_place(old, service.folder / "data", database_url)
        service.start()
        keys = {name: KEY_START + rest for name, rest in old["keys"].items()}
        exports = {name: service.export(keys[name]) for name in old["exports"]}
        waiting = metric(service, "agenttherapy_handovers_open")
        yield SimpleNamespace(service=service, old=old, keys=keys, exports=exports, waiting=waiting, receiver=receiver)


def as_far_as(old, new):
    """`new` without the fields that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: as_far_as(old[name], value) for name, value in new.items() if name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


@pytest.mark.parametrize("name", ["ordinary", "stateless", "erased", "rotated"])
def test_the_export_is_whole(upgraded, name):
    old = upgraded.old["exports"][name]
    # These two depend on the day and the settings of this run.
    old = {field: value for field, value in old.items() if field not in ("sessions_today", "limits")}
    assert old["sessions"] or old["receipts"]
    assert as_far_as(old, upgraded.exports[name]) == old


def test_old_keys_work_and_dead_ones_stay_dead(upgraded):
    codes = {name: upgraded.service.counsel(key).code for name, key in upgraded.keys.items()}
    assert codes == dict.fromkeys(upgraded.keys, 200) | {"revoked": 401, "rotated away": 401}
    fleet = upgraded.service.me(upgraded.keys["fleet"])
    assert (fleet["ask_only"], fleet["limits"]["sessions_per_day"]) == (True, 77)


def test_an_old_request_id_gets_its_answer(upgraded):
    answered = [exchange for exchange in upgraded.old["exchanges"] if exchange["reply"]["status"] == "ok"]
    assert len(answered) == 18
    for exchange in answered:
        old, again = exchange["reply"], upgraded.service.counsel(upgraded.keys[exchange["key"]], exchange["request"])
        if exchange["key"] == "stateless":  # only its verdicts were stored; today's counsellor words them
            old = {name: old[name] for name in ("session_id", "episode_id", "stop_retrying")} | {
                "diagnosis": {name: old["diagnosis"][name] for name in ("state", "cause", "confidence")},
                "escalation": {"required_now": old["escalation"]["required_now"]},
            }
        assert as_far_as(old, again.body) == old


def test_an_old_request_id_with_another_body_is_refused(upgraded):
    request = upgraded.old["exchanges"][0]["request"] | {"task_summary": "Something else"}
    assert upgraded.service.counsel(upgraded.keys["ordinary"], request).verdict == (422, "request_id_reused")


@pytest.mark.parametrize("name", ["ordinary", "stateless"])
def test_an_episode_goes_on_from_where_it_stood(upgraded, name):
    service, key = upgraded.service, upgraded.keys[name]
    assert service.counsel(key, ask(episode_id="open")).body["sessions_left"] == 0
    capped = service.counsel(key, ask(episode_id="capped")).body
    assert capped["handover_id"] in [each["handover_id"] for each in upgraded.exports[name]["handovers"]]


def test_waiting_hand_overs_still_wait_and_their_webhooks_go_out(upgraded):
    handovers = upgraded.exports["ordinary"]["handovers"]
    assert [(each["episode_id"], each["urgency"], each["handled_at"] is None) for each in handovers] == [
        ("login", None, True),
        ("handled", None, False),
        ("risk", "person_at_risk", True),
        ("capped", None, True),
    ]
    assert (len({each["handover_id"] for each in handovers}), upgraded.waiting) == (4, 7)
    eventually(lambda: any("cannot breathe" in json.loads(body)["text"] for body, _ in upgraded.receiver.messages))


def test_the_staffs_account_and_work_are_there(upgraded):
    paths = [f"/portal/{page}" for page in ("", "hand-overs", "sessions", "keys", "deletions", "audit")]
    pages = upgraded.service.manage("shell", "--command", READ_THE_PORTAL.format(password=PASSWORD, paths=paths))
    assert all(text in pages for text in ("Réparer la compilation", "fleet", upgraded.old["deletion_reference"]))
    advice = upgraded.service.counsel(upgraded.keys["fleet"], ask(attempts=failing("signing queue full"))).body
    assert advice["recovery_plan"] == ["Use the staging signer."]
