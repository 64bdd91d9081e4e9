import pytest

from counselling.models import HousePlaybook, Session
from tests.support.api import ask
from tests.support.pages import STAGING_SIGNER, audited, failing, submit, words

QUEUE_FULL = failing("No space left on device: Signing  Queue FULL")


def plan(api, key):
    return api.counsel(key, ask(attempts=QUEUE_FULL)).body["recovery_plan"]


def test_it_beats_the_built_in_one_from_the_next_request_until_it_is_switched_off(api, key, operator):
    built_in = plan(api, key)
    typed = STAGING_SIGNER | {"phrases": "\ufeffsigning queue full\r\n\r\nsigner busy\r\n"}
    assert "live" in words(operator.get("/portal/playbooks/new"))
    operator.post("/portal/playbooks/new", typed)
    assert plan(api, key)[0] == STAGING_SIGNER["plan"]
    ((playbook, use),) = operator.get("/portal/playbooks").context["playbooks"]
    assert (playbook.slug, use["sessions"]) == ("signing-queue", 1)
    submit(operator.get(f"/portal/playbooks/{playbook.pk}"), "seen", active="", title="Renamed")
    assert (plan(api, key), HousePlaybook.objects.get().slug) == (built_in, "signing-queue")
    operator.post(f"/portal/playbooks/{playbook.pk}/delete")
    assert audited() == ["added", "changed", "deleted"]


def test_list_marks_and_quotation_marks_are_not_part_of_the_text(api, key, operator):
    typed = {"phrases": '\ufeff- "signing queue full"', "plan": "1. Wait 2.5 s.\r\n\r\n2) `sign`", "checks": "• Look."}
    plan(api, key)
    assert operator.post("/portal/playbooks/new", typed | {"preview": ""}).context["preview"].caught == 1
    operator.post("/portal/playbooks/new", STAGING_SIGNER | typed)
    saved = HousePlaybook.objects.values_list("phrases", "plan", "checks").get()
    assert saved == ("signing queue full", "Wait 2.5 s.\n`sign`", "Look.")


def test_the_preview_counts_what_it_would_have_caught_and_saves_nothing(api, key, operator):
    plan(api, key)
    api.counsel(key)
    page = words(operator.post("/portal/playbooks/new", {"phrases": "signing queue full", "preview": ""}))
    assert "1 of the latest 2" in page
    assert "Any key holder can be shown this advice" in page
    assert "required" not in page
    assert not HousePlaybook.objects.exists()
    started = operator.get("/portal/playbooks/new", {"session": Session.objects.earliest("created_at").pk})
    assert started.context["preview"].caught == 1


@pytest.mark.parametrize(
    ("field", "value", "problem"),
    [
        ("phrases", "full\nat", "Give phrase 2 from 4"),
        ("phrases", "mail to ops@example.com bounced", "could never match"),
        ("plan", "Wait.\n" * 6, "at most 5 lines"),
        ("plan", "x " * 201, "Shorten each line to 400"),
        ("plan", ("word " * 70 + "\n") * 5, "Shorten it to 1400"),
        ("plan", "Commit with --no-verify.", "passes a safeguard"),
        ("checks", "Sign in with password=" + "Zq8" * 6, "seems to hold a secret"),
    ],
)
def test_advice_that_could_not_go_out_is_refused_here_and_in_the_admin(operator, field, value, problem):
    for url in ("/portal/playbooks/new", "/admin/counselling/houseplaybook/add/"):
        page = words(operator.post(url, STAGING_SIGNER | {field: value}))
        assert (problem in page, "Any key holder can be shown" in page) == (True, True)
    assert not HousePlaybook.objects.exists()


def test_titles_need_not_be_unique_or_latin(operator):
    for _ in range(2):
        operator.post("/portal/playbooks/new", STAGING_SIGNER | {"title": "署名"})
    assert sorted(HousePlaybook.objects.values_list("slug", flat=True)) == ["playbook", "playbook-2"]


def test_a_new_playbook_does_not_inherit_the_figures_of_a_deleted_one(api, key, operator):
    operator.post("/portal/playbooks/new", STAGING_SIGNER)
    plan(api, key)
    operator.post(f"/portal/playbooks/{HousePlaybook.objects.get().pk}/delete")
    operator.post("/portal/playbooks/new", STAGING_SIGNER)
    ((playbook, use),) = operator.get("/portal/playbooks").context["playbooks"]
    assert (playbook.slug, use) == ("signing-queue-2", {})


def test_an_edit_of_a_deleted_playbook_can_be_saved_as_a_new_one(operator):
    operator.post("/portal/playbooks/new", STAGING_SIGNER)
    url = f"/portal/playbooks/{HousePlaybook.objects.get().pk}"
    editing = operator.get(url)
    operator.post(f"{url}/delete")
    kept = submit(editing, "seen", summary="Typed too late.")
    assert ("Someone deleted this playbook" in words(kept), HousePlaybook.objects.count()) == (True, 0)
    submit(kept, "seen")
    assert HousePlaybook.objects.get().summary == "Typed too late."


def test_a_make_target_is_not_taken_for_making_something_up(operator):
    assert operator.post("/portal/playbooks/new", STAGING_SIGNER | {"plan": "Run make up"}).status_code == 302
