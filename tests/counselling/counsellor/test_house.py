from dataclasses import replace

import pytest

from counselling.contract.parsing import parse
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause
from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief, HousePlaybook
from counselling.counsellor.house import house_playbook_matches
from tests.support.api import FAILED_BUILD, ask
from tests.support.briefs import MISSING_CONFIG, request, session

HOUSE = HousePlaybook(
    slug="config",
    phrases=("cannot  FIND module",),
    cause=Cause.CONFIGURATION,
    summary="Our config is generated.",
    checks=("Look for {config}.js.",),
    plan=("Follow https://wiki.example.com/config.",),
    second_plan=("Ask the platform team.",),
    escalate_now=False,
    condition="The generator fails.",
    question="Who owns the generator?",
)
ASKED = request(MISSING_CONFIG, MISSING_CONFIG)


def counsel(*playbooks, asked=ASKED, **brief):
    return builtin.counsel(Brief(asked, house_playbooks=playbooks, **brief))


def test_phrases_ignore_case_and_spacing_and_a_blank_one_matches_nothing():
    assert house_playbook_matches(HOUSE.phrases, ASKED)
    assert not house_playbook_matches([" ", "module.*config"], ASKED)


def test_a_house_playbook_beats_the_built_in_one_and_its_text_is_plain():
    answer = counsel(HOUSE)
    assert (answer.playbooks, answer.advice.diagnosis.cause) == (("house/config",), "configuration")
    assert (answer.advice.verify_first, answer.advice.recovery_plan) == (list(HOUSE.checks), list(HOUSE.plan))


def test_the_one_that_knows_the_latest_failure_wins():
    assert (
        counsel(replace(HOUSE, slug="task", phrases=("Get the build working.",)), HOUSE).playbooks[0] == "house/config"
    )


def test_the_second_session_gets_its_second_plan_or_else_the_built_in_one():
    earlier = (session(ASKED, house_playbooks=(HOUSE,)),)
    assert counsel(HOUSE, earlier=earlier).advice.recovery_plan == ["Ask the platform team."]
    assert (
        counsel(replace(HOUSE, second_plan=()), earlier=earlier).advice.recovery_plan == counsel().advice.recovery_plan
    )


def test_its_escalation_is_firm():
    assert counsel(replace(HOUSE, escalate_now=True)).firm_escalation


def test_a_person_at_risk_still_comes_first():
    answer = counsel(HOUSE, asked=request(MISSING_CONFIG, concern="person_at_risk"))
    assert answer.playbooks[0].startswith("out_of_depth/")
    assert answer.advice.escalation.required_now


@pytest.mark.parametrize(
    "behind_it",
    [
        [{"action": "make sign", "outcome": "ok", "result_detail": "signing queue full, waited, signed"}],
        [{"action": "grep 'signing queue full' notes", "outcome": "ok"}],
        [{"action": "make sign", "result_detail": "signing queue full"}, {"action": "make sign", "outcome": "ok"}],
    ],
)
def test_a_phrase_in_a_step_that_is_behind_the_agent_changes_nothing(behind_it):
    asked = parse(CounselRequest, ask(attempts=[*behind_it, FAILED_BUILD, FAILED_BUILD]))
    assert counsel(replace(HOUSE, phrases=("signing queue full",)), asked=asked) == counsel(asked=asked)
    assert counsel(HOUSE, asked=asked).playbooks == ("house/config",)
