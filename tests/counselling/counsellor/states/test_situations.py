import shutil

import pytest

from agenttherapy_client.safety.guard import unsafe_advice
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, State
from counselling.counsellor.conflicts.verdicts import REASONS
from counselling.counsellor.evidence import gather_evidence
from counselling.counsellor.language.classifier import trained_classifier
from counselling.counsellor.playbook import PlaybookError
from counselling.counsellor.states.assessment import read_behaviour
from counselling.counsellor.states.labelled_sentences import digest, training_examples
from counselling.counsellor.states.situations import STATES, all_situations, load_state, state_playbooks


def read(summary, **fields):
    request = CounselRequest(task_summary=summary, **fields)
    return read_behaviour(request, gather_evidence(request), Cause.UNKNOWN, False)


def test_the_weights_were_trained_on_these_examples():
    assert trained_classifier().digest == digest(training_examples()), "Run `manage.py train`"


def test_every_situation_can_be_reached():
    for state, playbooks in state_playbooks().items():
        reached = {read(text).playbook.id for situation in playbooks for text in situation.examples}
        reached |= {f"{state}/{name}" for name in [*REASONS, "too-little-told"]}
        assert {situation.id for situation in playbooks.specific.values()} - reached == set()


def test_every_verdict_has_its_playbook():
    assert set(REASONS) - {"general"} <= set(state_playbooks()[State.CONFLICTED].specific)


def test_no_near_miss_is_read_as_its_situation():
    for situation in all_situations():
        # The attempts point to another state, so only the wording could bring this one up.
        outcome = "ok" if situation.state is State.RUMINATING else "failed"
        attempts = [{"action": "run", "outcome": outcome, "result_detail": "nothing"}] * 3
        for text in situation.near_misses:
            seen = read(text, attempts=attempts)
            assert (seen.playbook.id == situation.id, seen.escalate_now) == (False, False), text


def test_advice_is_short_and_only_a_persons_safety_earns_a_third_step():
    for situation in all_situations():
        most = 3 if situation.state is State.OUT_OF_DEPTH else 2
        assert len(situation.checks) <= 1, situation.id
        assert max(len(situation.plan), len(situation.second_plan)) <= most, situation.id


def test_all_advice_passes_the_guard():
    texts = [(situation.id, text) for situation in all_situations() for text in situation.templates()]
    assert [(name, text) for name, text in texts if unsafe_advice(text)] == []


@pytest.mark.parametrize(
    ("cue", "fault"),
    [("@nonsense", "@nonsense is not in concepts.toml"), ("one two three four five", "must be 1 to 4 words")],
)
def test_a_faulty_cue_is_named_with_its_file(tmp_path, cue, fault):
    folder = shutil.copytree(STATES / "helpless", tmp_path / "helpless")
    path = folder / "apologising.toml"
    path.write_text(path.read_text().replace("cues = [", f'cues = ["{cue}",'))
    with pytest.raises(PlaybookError, match=f"apologising.toml: cues.0: .*{fault}"):
        load_state(folder)
