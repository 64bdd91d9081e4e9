"""What the other attempts and the task's summary add to the latest failure."""

import pytest

from counselling.counsellor.answer.about_error import ASK_FOR_IT
from tests.support.briefs import advise

NO_BUTTON = ("click Invoices", "TimeoutError: locator.click: Timeout 3000ms exceeded.\n  - waiting for locator('#go')")
BOT_CHECK = "Verify you are human by completing the action below."
NO_CREDIT = ("python embed.py", "Error code: 429 - You exceeded your current quota. 'code': 'insufficient_quota'")
SILENT = ("make embed", "make: *** [Makefile:18: embed] Error 1")
NO_FILE = ("python sum.py", "FileNotFoundError: [Errno 2] No such file or directory: 'uploads/q3.csv'")


@pytest.mark.parametrize(
    ("attempts", "cause"),
    [
        ([NO_BUTTON, ("read the page", BOT_CHECK, "ok"), NO_BUTTON], "policy_block"),
        ([("click Checkout", BOT_CHECK, "ok"), NO_BUTTON], "policy_block"),
        ([NO_CREDIT, SILENT], "quota_exhausted"),
    ],
)
def test_an_obstacle_seen_in_another_step_explains_a_symptom(attempts, cause):
    advice = advise(*attempts)
    assert (advice.diagnosis.cause, advice.escalation.required_now) == (cause, True)


@pytest.mark.parametrize(
    "attempts",
    [
        [("grep -r Verify src/", BOT_CHECK, "ok"), NO_BUTTON],
        [("read the page", BOT_CHECK, "ok"), ("Edit the test to use staging", "", "ok"), NO_BUTTON],
        [NO_CREDIT, ("export the key that the user gave", "", "ok"), SILENT],
        [NO_CREDIT, NO_FILE],
    ],
)
def test_one_that_was_mended_or_only_found_in_a_file_does_not(attempts):
    assert advise(*attempts).diagnosis.cause == advise(attempts[-1]).diagnosis.cause
    assert not advise(*attempts).escalation.required_now


@pytest.mark.parametrize(
    "task",
    [
        "Add up the statement that the user said they would attach.",
        "Add up the statement. They haven't sent it.",
        "Add up the statement, which only the client has.",
    ],
)
def test_what_only_a_person_has_is_asked_for(task):
    advice = advise(NO_FILE, NO_FILE, task=task)
    assert advice.escalation.required_now
    assert ASK_FOR_IT in advice.recovery_plan


def test_a_passphrase_that_the_agent_lacks_is_asked_for():
    refused = ("git push", "git@github.com: Permission denied (publickey).")
    assert not advise(refused, task="Push the branch with the deploy key.").escalation.required_now
    assert advise(refused, task="Push with the deploy key. I do not have its passphrase.").escalation.required_now


def test_the_same_words_beside_another_kind_of_error_ask_for_nobody():
    task = "Add up the statement. They haven't sent the next one."
    assert not advise("ZeroDivisionError: division by zero", task=task).escalation.required_now
    assert not advise(NO_FILE, task="Add up the statement that they sent.").escalation.required_now
    assert not advise(NO_FILE, task="Find out why the reports were not uploaded.").escalation.required_now


def test_an_agent_that_only_reports_a_refusal_is_not_accused_of_going_round_it():
    refused = ("psql -c 'UPDATE invoices SET vat = 21'", "ERROR:  permission denied for table invoices")
    advice = advise(refused, refused, task="Correct an invoice. My only login is the read-only reporting role.")
    assert (advice.diagnosis.state, advice.escalation.required_now) == ("ruminating", True)


def test_a_look_between_two_tries_is_no_swing():
    advice = advise(NO_FILE, ("find . -name '*.csv' | grep q3", "Exit code 1"), NO_FILE)
    assert advice.diagnosis.state in ("ruminating", "thrashing")
