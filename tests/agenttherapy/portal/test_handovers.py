from accounts.models import ApiKey
from tests.support.api import ask
from tests.support.handovers import hand_over
from tests.support.pages import audited, failing, words

NO_CREDIT = failing("Error code: 429 - insufficient_quota: You exceeded your current quota")


def capped(api, key, **fields):
    for _ in range(2):
        api.counsel(key, ask(**fields))
    return hand_over(api, key, **fields)


def listed(operator, query=""):
    page = operator.get(f"/portal/hand-overs{query}").context
    return [(entry.latest, entry.size) for entry in (*page["urgent"], *page["others"])]


def test_the_inbox_groups_by_key_and_cause(api, operator):
    fleet = api.key(agent_name="nightly CI")
    hand_over(api, fleet, run_id="job-1")
    latest = hand_over(api, fleet, run_id="job-2")
    other_cause = hand_over(api, fleet, attempts=NO_CREDIT)
    other_key = hand_over(api, api.key(stateless=True))
    assert listed(operator) == [(other_key, 1), (other_cause, 1), (latest, 2)]
    assert all(text in words(operator.get("/portal/hand-overs")) for text in ("nightly CI", "job-2", "stateless"))
    assert "job-1" in words(operator.get(f"/portal/hand-overs/{latest.key_id}/{latest.cause}"))


def test_those_with_no_known_cause_are_not_grouped(api, key, operator):
    first, second = (capped(api, key, episode_id=name, attempts=failing(f"the {name} wobbles")) for name in "ab")
    assert (first.cause, listed(operator)) == ("unknown", [(second, 1), (first, 1)])


def test_urgent_ones_stand_alone_and_first_and_no_group_takes_them_along(api, key, operator):
    at_risk = hand_over(api, key, concern="person_at_risk")
    irreversible = hand_over(api, key, concern="irreversible_step")
    hand_over(api, key)
    latest = hand_over(api, key)
    assert at_risk.cause == latest.cause
    assert listed(operator) == [(at_risk, 1), (irreversible, 1), (latest, 2)]
    operator.post(f"/portal/hand-overs/{latest.key_id}/{latest.cause}/handled", {"last": latest.pk})
    for _ in range(2):
        operator.post(f"/portal/hand-overs/{irreversible.public_id}/handled")
    assert (listed(operator), audited()) == ([(at_risk, 1)], ["handled"] * 2)
    assert "urgent: a person at risk" in words(operator.get("/portal/hand-overs"))


def test_a_flood_of_urgent_ones_hides_nothing_of_an_issued_key(api, operator, monkeypatch):
    monkeypatch.setattr("agenttherapy.portal.handovers.URGENT_SHOWN", 2)
    fleet = api.key()
    ApiKey.objects.update(issued=True)
    urgent, ordinary = hand_over(api, fleet, concern="irreversible_step"), hand_over(api, fleet)
    stranger = api.key()
    flood = [hand_over(api, stranger, concern="person_at_risk") for _ in range(3)]
    assert listed(operator) == [(urgent, 1), (flood[-1], 1), (ordinary, 1)]
    assert 'href="?urgent"' in operator.get("/portal/hand-overs").text
    assert listed(operator, "?urgent") == [(each, 1) for each in (urgent, *reversed(flood))]


def test_marking_a_group_leaves_what_came_after_the_page_was_drawn(api, key, operator):
    hand_over(api, key)
    seen = hand_over(api, key)
    unseen = hand_over(api, key)
    operator.post(f"/portal/hand-overs/{seen.key_id}/{seen.cause}/handled", {"last": seen.pk})
    assert (listed(operator), listed(operator, "?handled")) == ([(unseen, 1)], [(seen, 2)])
    assert audited() == ["handled"]


def test_an_entry_says_what_its_agent_has_reported_since(api, key, operator):
    first = hand_over(api, key)
    assert "since reported" not in words(operator.get("/portal/hand-overs"))
    api.report(key, first.session_id, "resolved")
    for page in ("", f"/{first.public_id}"):
        assert "its agent has since reported resolved" in words(operator.get(f"/portal/hand-overs{page}"))
    hand_over(api, key)
    assert "2 hand-overs 1 since reported resolved" in words(operator.get("/portal/hand-overs"))


def test_an_outcome_from_before_a_hand_over_is_not_shown_on_it(api, key, operator):
    before = api.counsel(key, ask(episode_id="e")).body["session_id"]
    hand_over(api, key, episode_id="e", previous_session_id=before, previous_outcome="partly_resolved")
    assert "since reported" not in words(operator.get("/portal/hand-overs"))


def test_the_webhooks_address_is_shown_without_its_secret_path(operator, settings):
    settings.WEBHOOK_URL = "http://127.0.0.1:1/services/private-part"
    page = words(operator.get("/portal/hand-overs"))
    assert ("127.0.0.1" in page, "private-part" in page, "whsec_" in page) == (True, False, True)
