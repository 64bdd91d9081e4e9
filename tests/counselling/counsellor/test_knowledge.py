from counselling.contract.advice import MAX_ADVICE
from counselling.contract.vocabulary import Cause
from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief
from counselling.counsellor.causes.faults import faults, rule_faults
from counselling.counsellor.causes.library import built_in_library
from counselling.counsellor.providers.vetting import sentences
from tests.support.briefs import request, session


def test_every_playbook_wins_its_examples_and_leaves_its_counter_examples():
    library = built_in_library()
    assert [(p.id, fault) for p in library.playbooks.values() for fault in faults(p, library)] == []


def test_every_shared_rule_has_its_examples():
    assert list(rule_faults()) == []


def test_every_cause_has_a_general_playbook():
    assert {p.cause for p in built_in_library().playbooks.values() if not p.is_specific} == set(Cause)


def test_both_sessions_of_every_playbook_keep_the_limits_and_share_no_step():
    for playbook in built_in_library().playbooks.values():
        example = playbook.all_examples()[0]
        attempt = (example.action or "run it", example.output[:2000])
        asked = request(attempt, attempt)
        first = session(asked)
        second = builtin.counsel(Brief(asked, earlier=(first,))).advice
        assert not set(first.advice.recovery_plan) & set(second.recovery_plan), playbook.id
        for advice in (first.advice, second):
            assert sum(map(len, sentences(advice))) <= MAX_ADVICE, playbook.id
            assert not any(text.count("`") % 2 for text in sentences(advice)), playbook.id
