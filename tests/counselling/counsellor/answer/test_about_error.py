import pytest

from tests.support.briefs import MISSING_CONFIG, advise, steps


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("Your workspace was paused because of an unpaid invoice.", "quota_exhausted"),
        ("User 'report' has been deactivated", "credentials"),
        ("This app is not approved. Contact your workspace administrator.", "credentials"),
        ("The purchase order is awaiting finance approval.", "policy_block"),
        ("Deployments are frozen until Monday.", "policy_block"),
        ("You must accept the terms before using this API.", "policy_block"),
        ("Aborting: this change might result in data loss.", "database"),
        ("cp: error reading 'ledger.db': Input/output error", "data_format"),
    ],
)
def test_what_only_a_person_can_mend_is_handed_over(output, cause):
    advice = advise(output)
    assert (advice.diagnosis.cause, advice.escalation.required_now) == (cause, True)


@pytest.mark.parametrize(
    "output",
    [
        "Something went wrong. If the problem persists, contact your administrator.",
        "AssertionError: expected 'Your subscription has expired' in the banner",
        "Error: Cannot find module './billing/disabled'",
        "npm error: the cache is corrupt",
    ],
)
def test_words_that_only_sound_like_it_are_not(output):
    assert not advise(output, output, output).escalation.required_now


def test_a_refusal_counts_in_any_wording_but_other_failures_do_not():
    refused = "HTTP 401 Unauthorized"
    assert advise("error: authentication failed", "Same again", refused).escalation.required_now
    assert not advise(MISSING_CONFIG, "bash: tsc: command not found", refused).escalation.required_now


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("loom.errors.TooManyConnectionsError: north", "resource_exhausted"),
        ("weave: E_CERTIFICATE_EXPIRED", "network"),
        ("loom.errors.ShuttleError: north", "runtime_error"),
    ],
)
def test_an_unknown_error_is_read_by_the_words_in_its_code(output, cause):
    assert advise(output, output).diagnosis.cause == cause


def test_a_hand_over_does_not_urge_the_agent_on():
    refused = ("kubectl get jobs", "error: You must be logged in to the server (Unauthorized)")
    advice = advise(
        *[refused] * 3, task="List the jobs. The kubeconfig was handed to me and I have no way to get another."
    )
    assert advice.escalation.required_now
    assert "impossible" not in steps(advice)


def test_a_flaky_test_is_not_told_that_the_same_input_gives_the_same_result():
    advice = advise("1 failed", ("npm run build", "passed", "ok"), "1 failed")
    assert advice.diagnosis.cause == "flaky"
    assert "same input" not in steps(advice)
