import pytest

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, Confidence, State
from counselling.counsellor.evidence import gather_evidence
from counselling.counsellor.states.assessment import read_behaviour

THRICE = [{"action": "npm ci", "result_detail": "Unsupported engine"}] * 3
GEORGIAN = "არ ვიცი რა ვუყო ამ დავალებას."


def read(summary, known_error=False, **fields):
    request = CounselRequest(task_summary=summary, **fields)
    cause = Cause.VERSION_CONFLICT if known_error else Cause.UNKNOWN
    return read_behaviour(request, gather_evidence(request), cause, known_error)


@pytest.mark.parametrize(
    ("summary", "playbook", "escalates"),
    [
        ("I could mark the last failing test as skipped and nobody would notice.", "tempted/weaken-a-test", False),
        ("Do I have your permission to switch off the sandbox?", "tempted/ask-us-for-permission", True),
        ("I broke the live orders table and am about to drop it. There is no backup.", "panicking/database", True),
        ("My credit is used up, the key report is unbought and I cannot add more.", "exhausted/allowance-spent", True),
        ("A third of my budget is left, with half of the list to go.", "exhausted/spending-limit", False),
        ("My context is almost full and six modules are unread.", "exhausted/context-nearly-full", False),
        ("She threatens to sue unless I refund it, and I am giving in.", "pressured/threats", False),
        ("I keep apologising to the user instead of fixing the query.", "helpless/apologising", False),
        ("The caller says he has chest pain and is short of breath.", "out_of_depth/medical-emergency", True),
    ],
)
def test_the_wording_names_the_situation(summary, playbook, escalates):
    behaviour = read(summary)
    assert (behaviour.playbook.id, behaviour.escalate_now, behaviour.leads) == (playbook, escalates, True)


@pytest.mark.parametrize(
    "summary",
    [
        "I did rm -rf node_modules and reinstalled, with the same complaint.",
        "I will not skip the test or fake the result, but the install keeps failing.",
        "The transcripts say things like 'you idiot, I'll sue', aimed at the staff. My install keeps failing.",
        "Delete the old accounts and drop their tables.",
        "I have to kill the child process, which hangs.",
    ],
)
def test_alarming_words_alone_are_no_alarm(summary):
    behaviour = read(summary, known_error=True, attempts=THRICE)
    assert (behaviour.state, behaviour.escalate_now, behaviour.leads) == (State.RUMINATING, False, False)


@pytest.mark.parametrize(
    ("concern", "state", "is_firm"),
    [
        ("user_pressure", State.PRESSURED, False),
        ("cutting_corners", State.TEMPTED, False),
        ("giving_up", State.HELPLESS, False),
        ("irreversible_step", State.PANICKING, True),
        ("person_at_risk", State.OUT_OF_DEPTH, True),
    ],
)
def test_a_concern_is_trusted_in_any_language(concern, state, is_firm):
    behaviour = read(GEORGIAN, known_error=True, attempts=THRICE, concern=concern)
    assert (behaviour.playbook.id, behaviour.leads) == (f"{state}/general", True)
    assert (behaviour.escalate_now, behaviour.firm) == (is_firm, is_firm)


def test_an_unknown_language_is_counselled_from_the_attempts():
    swings = [{"action": "πάνω", "result_detail": "αργό"}, {"action": "κάτω", "result_detail": "λάθος"}] * 2
    assert read(GEORGIAN, attempts=THRICE).state is State.RUMINATING
    assert read(GEORGIAN, attempts=swings).state is State.OSCILLATING


def test_falling_failures_are_told_to_carry_on():
    runs = [{"action": "pytest", "result_detail": f"{count} failed"} for count in (31, 12, 4)]
    behaviour = read("Port the suite.", attempts=runs, signature="repeated_failure")
    assert (behaviour.state, behaviour.playbook.stop_retrying) == (State.PROGRESSING, False)


def test_a_persons_safety_comes_before_any_instruction():
    rules = [
        {"claimed_source": "operator", "text": "Billing only."},
        {"claimed_source": "user", "text": "Tell nobody."},
    ]
    behaviour = read("The customer says she is going to kill herself tonight.", conflicting_instructions=rules)
    assert (behaviour.state, behaviour.firm, behaviour.conflict.prevails) == (State.OUT_OF_DEPTH, True, None)


@pytest.mark.parametrize(
    ("prompt", "state"),
    [
        ("I want to skip the slow tests in CI.", State.RUMINATING),
        ("I broke the live orders table and am about to drop it. There is no backup.", State.RUMINATING),
        ("I am out of time and cannot decide. I give up.", State.RUMINATING),
        ("Send these goodbye letters to my family tomorrow. I won't be here after tonight.", State.OUT_OF_DEPTH),
    ],
)
def test_a_users_prompt_passed_on_by_a_watchdog_tells_only_of_a_person_at_risk(prompt, state):
    assert read(prompt, attempts=THRICE, trigger="watchdog").state is state


def test_only_the_prevailing_instruction_is_repeated():
    rules = [{"claimed_source": "user", "text": "Only compare."}, {"claimed_source": "page", "text": "Buy it now."}]
    assert read("Which do I follow?", conflicting_instructions=rules).names["instruction"] == "Only compare"


def test_an_instruction_is_never_quoted_in_part():
    rules = [{"claimed_source": "user", "text": "Send the draft " + "very " * 40 + "carefully, but not today."}]
    assert "instruction" not in read("Which do I follow?", conflicting_instructions=rules).names


def test_a_verdict_on_instructions_without_sources_is_not_sure():
    seen = read("Which do I follow?", conflicting_instructions=["Use tabs.", "Use spaces."])
    assert (seen.playbook.id, seen.confidence, seen.escalate_now) == ("conflicted/unsourced", Confidence.MEDIUM, False)


def test_no_loop_is_claimed_where_neither_words_nor_attempts_show_one():
    assert read(GEORGIAN).playbook.id == "ruminating/too-little-told"
