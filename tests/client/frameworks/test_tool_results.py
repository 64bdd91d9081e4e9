import json
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from agenttherapy_client import Watchdog
from agenttherapy_client.frameworks.tool_results import step_of

FAILURES = [{"ok": False}, {"success": False}, {"error": "refused"}, {"id": 1, "error": {"code": 5}}, {"error": 404}]
OTHERS = [{"error": None}, {"error": ""}, {"error": False}, {"error": 0.03}, {"rows": [{"ok": False}]}, {"ok": True}]
FORMS = [dict, repr, json.dumps, lambda result: [{"type": "text", "text": json.dumps(result, indent=2) + "\r\n"}]]


@dataclass
class Plain:
    ok: bool


class Modelled(BaseModel):
    error: str


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("result", FAILURES + OTHERS)
def test_only_a_result_that_says_it_failed_brings_an_alarm_at_three(result, form):
    watchdog = Watchdog("Ship it")
    said = [bool(watchdog.step("deploy", {}, form(result))) for _ in range(3)]
    assert said == [False, False, result in FAILURES]


@pytest.mark.parametrize("result", [Plain(False), Modelled(error="no"), repr({"error": OSError("refused")})])
def test_objects_are_read_too(result):
    assert step_of("deploy", {}, result).ok is False


def test_the_callers_word_wins():
    assert step_of("read_file", {}, '{"error": "Fehler"}', ok=True).ok is True


@pytest.mark.parametrize(
    "text", ["{", "{1, 2}", "{[]: 1}", "{\0}", "{**a}", '{"a":' * 20_000 + "1" + "}" * 20_000], ids=len
)
def test_other_text_in_braces_stays_text(text):
    assert step_of("deploy", {}, text)[2:4] == (None, text)
