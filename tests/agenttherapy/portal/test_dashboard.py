import re
from datetime import timedelta

from django.utils import timezone

from counselling.models import Session
from counselling.services.privacy import retention
from tests.support.api import ask
from tests.support.mock_model import MockModel
from tests.support.pages import STAGING_SIGNER, body, failing, words


def test_the_figures_are_those_of_the_period(api, key, reviewer):
    ids = [api.counsel(key).body["session_id"] for _ in range(4)]
    api.report(key, ids[0], "resolved")
    api.report(key, ids[1], "still_stuck")
    Session.objects.filter(pk=ids[0]).update(counsellor="claude", input_tokens=1200, output_tokens=300)
    Session.objects.filter(pk=ids[1]).update(fallback_reason="deadline")
    Session.objects.filter(pk=ids[3]).update(created_at=timezone.now() - timedelta(10))
    Session.objects.update(latency_ms=40)
    retention.run_due()

    week = reviewer.get("/portal/?days=7")
    for figure in ("Sessions 3", "Resolved 50% 1 of 2", "Unreported 33%", "40 ms", "missing file 3", "ruminating 3"):
        assert figure in words(week)
    for figure in ("1 of 2 50% 0 3", "1,200 in, 300 out", "Fallbacks 1 · deadline 1", "Last ran just now"):
        assert figure in words(week)
    today = timezone.localdate()
    assert f"<title>{today.day} {today:%b}: 3</title>" in body(week)
    assert "Sessions 4" in words(reviewer.get("/portal/"))
    assert not re.search(r"<style|style=|<script>", body(week))


def test_unmatched_failures_count_stateless_sessions_and_quote_one_with_text(api, key, operator):
    for asker in (key, key, api.key(stateless=True)):
        api.counsel(asker, ask(attempts=failing("signer: the wicket is shut")))
    api.counsel(key)
    ((session, count),) = operator.get("/portal/").context["unmatched"]
    assert (session["failure_line"], count) == ("signer: the wicket is shut", 3)


def test_a_failure_leaves_the_unmatched_list_once_its_playbook_is_written(api, key, operator):
    for error in ("signer: the wicket is shut", "stamper: the ink is dry"):
        api.counsel(key, ask(attempts=failing(error)))
    operator.post("/portal/playbooks/new", STAGING_SIGNER | {"phrases": "wicket is shut"})
    ((session, _),) = operator.get("/portal/").context["unmatched"]
    assert session["failure_line"] == "stamper: the ink is dry"


def test_the_tile_and_the_ring_give_one_resolved_share_and_its_base(api, key, reviewer):
    ids = [api.counsel(key).body["session_id"] for _ in range(4)]
    assert "Of the 0 sessions that reported one" in words(reviewer.get("/portal/"))
    api.report(key, ids[0], "resolved")
    api.report(key, ids[1], "still_stuck")
    page = words(reviewer.get("/portal/"))
    for figure in ("Resolved 50% 1 of 2 reported", "Of the 2 sessions that reported one", "resolved 1 50%"):
        assert figure in page


def test_the_models_figures_are_those_of_its_real_calls(api, reviewer, settings):
    with MockModel() as model:
        settings.MODEL_PROVIDER, settings.MODEL_CALLS_PER_DAY = model.claude(), 2
        key = api.key()
        for _ in range(3):
            api.counsel(key)
    page = words(reviewer.get("/portal/"))
    for figure in ("Calls today 2 of 2", "Its answers 2", " in, 90 out", "Fallbacks 1 · budget 1"):
        assert figure in page
