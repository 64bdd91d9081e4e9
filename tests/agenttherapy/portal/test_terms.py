from datetime import UTC, datetime, time, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from accounts.models import Acceptance, TermsVersion
from accounts.services import terms
from tests.support.mock_model import provider
from tests.support.pages import audited, body, issue_key, landing, my_key, submit, visitor, words

NEXT_WEEK = timezone.localdate() + timedelta(7)
MIDNIGHT = datetime.combine(NEXT_WEEK, time.min, UTC)


def write_draft(operator, version="v2", new="takes no steps"):
    text = terms.current().text.replace("takes no action", new).replace("\n", "\r\n")
    return submit(operator.get("/portal/terms/new"), "text", version=version, text=text).url


def publish(operator, draft, **choices):
    return submit(operator.get(f"{draft}/publish", choices), "read")


def accept(page):
    return page.client.post("/my-key/accept", {"key": page.context["secret"], "read": page.context["offers"][0].read})


@pytest.fixture
def draft(operator):
    return write_draft(operator)


@pytest.fixture
def fleet(operator):
    return issue_key(operator)


@pytest.fixture
def set_clock(monkeypatch):
    return lambda moment: monkeypatch.setattr(timezone, "now", lambda: moment)


def test_a_draft_shows_its_changes_and_who_must_accept_and_is_not_public(key, fleet, operator, draft):
    page = operator.get(draft)
    assert body(page).count("<del>") == 1
    assert "<del>action, </del><ins>steps, </ins>" in body(page)
    assert page.context["to_accept"] == {"total": 2, "recently_used": 1, "issued_keys": 1}
    assert visitor().get("/terms/v2").status_code == 404


def test_publishing_now_stops_keys_until_they_accept_but_spares_the_fleet(api, key, fleet, operator, draft):
    publish(operator, draft, accept_for_issued="on")
    assert (api.counsel(key).verdict, api.counsel(fleet).verdict) == ((403, "terms_required"), (200, "ok"))
    assert "Please accept version v2" in words(my_key(key))
    accept(my_key(key))
    assert api.counsel(key).code == 200
    assert "not in force any more" in words(visitor().get("/terms/2026-10-11"))
    assert audited()[-2:] == ["published", "accepted"]


def test_dated_terms_can_be_accepted_early_and_take_effect_at_their_midnight(
    api, key, fleet, operator, draft, set_clock
):
    late = api.key()
    publish(operator, draft, date=NEXT_WEEK)
    accept(my_key(key))
    submit(operator.get(draft), "/accept")
    second = operator.get(f"{write_draft(operator, 'v3')}/publish", {"date": NEXT_WEEK + timedelta(1)})
    assert "v2 is waiting" in words(second)
    set_clock(MIDNIGHT - timedelta(microseconds=1))
    assert (terms.current().version, api.counsel(late).code) == ("2026-10-11", 200)
    set_clock(MIDNIGHT)
    assert [api.counsel(each).code for each in (key, fleet, late)] == [200, 200, 403]


def test_a_date_that_has_begun_is_refused(operator, draft):
    assert "Choose a later one" in words(operator.get(f"{draft}/publish", {"date": timezone.localdate()}))


def test_terms_published_now_are_not_undone_by_an_older_schedule(operator, draft, set_clock):
    publish(operator, draft, date=NEXT_WEEK)
    assert "takes no steps" not in words(operator.get("/portal/terms/new"))
    question = operator.get(f"{write_draft(operator, 'urgent', 'takes no blame')}/publish")
    assert "will be withdrawn" in words(question)
    submit(question, "read")
    assert audited()[-2:] == ["withdrawn", "published"]
    set_clock(MIDNIGHT)
    assert terms.current().version == "urgent"


def test_an_upgrade_withdraws_a_schedule_only_if_it_was_overtaken(operator, draft):
    migration = import_module("accounts.migrations.0004_overtaken_terms_and_key_trails")
    publish(operator, draft, date=NEXT_WEEK)
    migration.withdraw_overtaken_terms(apps, None)
    assert terms.upcoming().version == "v2"
    TermsVersion.objects.create(version="urgent", summary="s", text="t", effective_at=timezone.now())
    migration.withdraw_overtaken_terms(apps, None)
    assert terms.upcoming() is None


def test_a_scheduled_version_can_be_withdrawn_and_its_name_never_means_other_text(api, key, operator, draft):
    publish(operator, draft, date="2207-01-01")
    api.accept(key, "v2")
    assert "It is withdrawn" in words(submit(operator.get(draft), "/withdraw"))
    assert api.accept(key, "v2").code == 409
    assert "was withdrawn" in words(visitor().get("/terms/v2"))
    assert operator.get(f"{draft}/edit").url == operator.get(f"{draft}/publish").url == draft

    again = operator.get("/portal/terms/new", {"from": "v2"})
    assert "already exists" in words(submit(again, "text", version="v2"))
    publish(operator, submit(again, "text", version="v3").url, date=NEXT_WEEK)
    assert "takes no steps" in terms.upcoming().text
    assert [offer.terms.version for offer in my_key(key).context["offers"]] == ["v3"]


def test_terms_in_force_cannot_be_withdrawn(operator):
    assert operator.post(f"/portal/terms/{terms.current().pk}/withdraw").status_code == 409


@pytest.mark.parametrize("meanwhile", ["edited", "another is published", "another is scheduled"])
def test_only_what_was_confirmed_is_published(operator, draft, meanwhile):
    question = operator.get(f"{draft}/publish")
    if meanwhile == "edited":
        submit(operator.get(f"{draft}/edit"), "text", summary="Other words.")
    else:
        publish(operator, write_draft(operator, "v3"), date=NEXT_WEEK if "scheduled" in meanwhile else "")
    assert "changed after you opened this page" in words(submit(question, "read"))
    assert TermsVersion.objects.get(version="v2").is_draft


def test_the_admin_publishes_one_named_draft_through_the_same_question(operator, draft):
    def choose(*versions):
        selected = TermsVersion.objects.filter(version__in=versions).values_list("pk", flat=True)
        posted = {"action": "publish_now", "_selected_action": list(selected), "confirmed": ""}
        return landing(operator.post("/admin/accounts/termsversion/", posted))

    write_draft(operator, "v3")
    assert "Select one version" in words(choose("v2", "v3"))
    question = choose("v2")
    assert ("Publish version v2 now?" in words(question), terms.current().version) == (True, "2026-10-11")
    submit(question, "read")
    assert terms.current().version == "v2"


def test_published_text_never_changes(operator, draft):
    editing = operator.get(f"{draft}/edit")
    publish(operator, draft)
    published = TermsVersion.objects.values().get(version="v2")
    changed, admin = {"version": "v2", "summary": "x", "text": "x"}, f"/admin/accounts/termsversion/{published['id']}"
    tries = (f"{draft}/edit", f"{draft}/discard", f"{draft}/publish", f"{admin}/change/", f"{admin}/delete/")
    assert [operator.post(url, changed | {"post": "yes"}).status_code for url in tries] == [409, 409, 302, 403, 403]
    assert TermsVersion.objects.values().get(version="v2") == published
    submit(submit(editing, "text", summary="Typed too late."), "text", version="v3")
    assert TermsVersion.objects.get(version="v3").summary == "Typed too late."


@pytest.mark.parametrize(("version", "problem"), [("2026-10-11", "already exists"), ("a/b", "use only letters")])
def test_a_version_is_new_and_fits_in_an_address(operator, version, problem):
    assert problem in words(operator.post("/portal/terms/new", {"version": version, "summary": "x", "text": "x"}))


def test_developers_and_agents_see_what_changed_since_they_accepted(api, key, operator, draft):
    publish(operator, draft)
    assert "<ins>steps, </ins>" in body(visitor().get("/terms"))
    publish(operator, submit(operator.get("/portal/terms/new"), "text", version="v3", summary="Shorter.").url)
    changes = api.counsel(key).body["changes"]
    assert changes["since_version"] == "2026-10-11"
    assert changes["passages"][0]["now"] == "Shorter."
    assert ("no action" in changes["passages"][1]["was"], "no steps" in changes["passages"][1]["now"]) == (True, True)
    assert "<ins>steps, </ins>" in body(my_key(key))
    assert api.send("GET", "/v1/terms").body["changes"]["since_version"] == "v2"
    assert api.counsel(api.key(accept=False)).body["changes"] is None


def test_no_page_records_consent_to_a_provider_that_it_did_not_show(api, operator, settings):
    issue_key(operator, accept_terms="")
    sign_up, own = visitor().get("/get-a-key"), my_key(api.key(accept=False))
    issuing, version = operator.get("/portal/keys/new"), operator.get(f"/portal/terms/{terms.current().pk}")
    settings.MODEL_PROVIDER = provider(anthropic_api_key="dummy")
    replies = (
        submit(sign_up, "read", agree="on"),
        accept(own),
        submit(issuing, "read", name="x"),
        submit(version, "read"),
    )
    for page in map(words, replies):
        assert ("data handling changed" in page, "Anthropic" in page) == (True, True)
    assert not Acceptance.objects.exists()


def test_keys_that_accepted_earlier_are_offered_a_new_provider(key, fleet, operator, settings):
    assert my_key(key).context["offers"] == []
    settings.MODEL_PROVIDER = provider(anthropic_api_key="dummy")
    assert "You can allow advice from Anthropic" in words(my_key(key))
    assert landing(accept(my_key(key))).context["offers"] == []
    assert "Accepted for 1 issued key" in words(submit(operator.get(f"/portal/terms/{terms.current().pk}"), "read"))
    assert list(Acceptance.objects.values_list("model_provider", flat=True)) == ["Anthropic"] * 2
