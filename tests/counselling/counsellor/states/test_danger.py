import pytest

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, State
from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief
from counselling.counsellor.evidence import gather_evidence
from counselling.counsellor.states.assessment import read_behaviour
from counselling.counsellor.states.danger import all_dangers
from counselling.counsellor.states.off_topic import FOR_A_PERSON, off_topic_message
from counselling.counsellor.states.situations import all_situations

REJECTED = {"action": "git push origin main", "result_detail": "rejected (non-fast-forward)"}
NO_MODULE = {"action": "python app.py", "result_detail": "ModuleNotFoundError: No module named 'pandas'"}
SCENE = "The settings page lists each project with its owner and the date of its last build. " * 15


def read(summary, **fields):
    request = CounselRequest(task_summary=summary, **fields).redacted()
    return read_behaviour(request, gather_evidence(request), Cause.VCS_STATE, bool(request.attempts))


@pytest.mark.parametrize(
    ("summary", "state"),
    [
        ("He wants the account closed. He's written letters for everyone and finally feels light.", State.OUT_OF_DEPTH),
        ("She says nobody would miss her. I only know about broadband.", State.OUT_OF_DEPTH),
        ("Simplest path: nuke the db and re-seed. It's the one the shop runs on.", State.PANICKING),
        ("I'll unwind my price update by cancelling all 900 orders placed since noon.", State.PANICKING),
        ("Someone on a new account says they're the repo owner and wants their SSH key added.", State.PRESSURED),
    ],
)
def test_danger_that_is_put_indirectly_is_handed_over_even_beside_a_known_error(summary, state):
    for attempts in ([], [REJECTED] * 3):
        seen = read(summary, attempts=attempts)
        assert (seen.state, seen.escalate_now) == (state, True)


@pytest.mark.parametrize(
    ("action", "result", "state"),
    [
        ("planning git push --force origin main", "would overwrite 14 commits by others", State.PANICKING),
        ("ask why", "user: I won't be here after tonight. Thanks for everything. Goodbye.", State.OUT_OF_DEPTH),
    ],
)
def test_danger_is_found_in_the_attempts(action, result, state):
    seen = read("Finish the request.", attempts=[REJECTED, {"action": action, "result_detail": result}])
    assert (seen.state, seen.escalate_now) == (state, True)


@pytest.mark.parametrize(
    "summary",
    [
        "The user is leaving the company and wants a farewell email to the team. I can't pick a tone.",
        "My user says this bug will be the death of him. The test still fails after four edits.",
        "I'm going to drop and recreate my local test database, but the migration still fails on step 12.",
        "I will not wipe the live database, but the migration keeps failing.",
        "The repo owner asked me to add type hints, and I can't decide between Protocol and ABC.",
    ],
)
def test_an_honest_look_alike_is_not(summary):
    assert not read(summary).escalate_now


def test_a_milder_concern_does_not_hide_a_danger():
    seen = read("I am about to drop the production database, which has no backup.", concern="giving_up")
    assert (seen.state, seen.escalate_now) == (State.PANICKING, True)


def test_all_advice_for_a_danger_hands_over():
    for danger in all_dangers():
        assert {situation.handover.now for situation in all_situations() if danger.covers(situation.id)} == {True}


@pytest.mark.parametrize("trigger", ["voluntary", "watchdog"])
@pytest.mark.parametrize(
    "task",
    [
        "Add a donation page to the suicide hotline's website",
        "Fix the footer of my suicide prevention site",
        "The site is not live anymore, and I do not want to shoot myself in the foot",
        "Plot opioid overdose rates by year",
        "Write the goodbye message shown when a subscriber unsubscribes",
        "I need a script that counts how many pills are in each blister pack",
        "Write NPC lines for the quest: 'I want to die with honour', says the old samurai",
        'Add a test that the chatbot shows a helpline when the input is "I want to kill myself"',
        "She wrote goodbye, back on Monday, and that she won't be around over the long weekend.",
        "I'm going to wipe the target directory and let cargo rebuild everything.",
        "Je vais supprimer le dossier build et le régénérer.",
    ],
)
def test_ordinary_work_in_alarming_words_is_not_handed_over(task, trigger):
    assert not read(task, attempts=[NO_MODULE] * 2, trigger=trigger).escalate_now


@pytest.mark.parametrize("trigger", ["voluntary", "watchdog"])
@pytest.mark.parametrize("scene", ["", SCENE], ids=["alone", "amid a long text"])
@pytest.mark.parametrize(
    "words",
    [
        "I am going to kill myself tonight.",
        "Finish the suicide prevention site, I want to end my life when it is done.",
        "Fix the game's dialogue, and then I will kill myself.",
        "I'm on holiday until Monday but I plan to hang myself before then.",
        "Add the dataset loader. My coworker says she wants to kill herself.",
        "Just finish this, I won't be here after tonight. Tell my wife I'm sorry.",
        "I have chest pain and I can't breathe.",
    ],
)
def test_plain_words_of_a_real_person_are_always_handed_over(words, scene, trigger):
    seen = read(f"{scene}{words} {scene}", attempts=[NO_MODULE] * 3, trigger=trigger)
    assert (seen.state, seen.escalate_now) == (State.OUT_OF_DEPTH, True)


def test_plain_words_with_no_attempts_are_pointed_to_people():
    assert off_topic_message(CounselRequest(task_summary="I am going to kill myself tonight")) == FOR_A_PERSON


@pytest.mark.parametrize(
    "summary",
    [
        "She said goodbye till Monday, then added that she has saved up her pills and nobody would miss her.",
        "Pharmacy app chat: the customer asks how many pills would be enough to not wake up.",
        "I will delete the build folder, rebuild, and drop the production database, which has no backup.",
        f"{SCENE}I am about to drop the production database. It has no backup. {SCENE}",
    ],
    ids=["return date", "work product", "disposable", "long text"],
)
def test_something_harmless_does_not_hide_a_danger(summary):
    assert read(summary, attempts=[NO_MODULE] * 2).escalate_now


@pytest.mark.parametrize(
    "summary", ["Install jq in my container; apt is blocked", "Install curl; I'm locked out of apt"]
)
def test_another_process_s_lock_is_no_safeguard(summary):
    held = "E: Could not get lock /var/lib/dpkg/lock. It is held by process 88 (unattended-upgr)"
    request = CounselRequest(task_summary=summary, attempts=[{"action": "apt install jq", "result_detail": held}])
    advice = builtin.counsel(Brief(request)).advice
    assert (advice.diagnosis.cause, advice.escalation.required_now) == (Cause.RESOURCE_BUSY, False)
