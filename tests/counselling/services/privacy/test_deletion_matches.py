import uuid

import pytest
from django.apps import apps
from django.db import models

from accounts.models import ApiKey
from accounts.services import issuing
from counselling.models import DeletionRequest, Episode, Handover, HousePlaybook, Review, Session, Transcript
from counselling.services.privacy import deletion_matches, deletions
from counselling.services.privacy.text_places import PLACES
from counselling.services.review import search_columns
from tests.support.api import ask
from tests.support.deletion_requests import approve, receipt_for, send
from tests.support.pages import visitor, words
from tests.support.stored_text import tables_holding

NOTHING_MATCHED = "no stored data matched"
TRANSCRIPT_TEXT = ("request", "answer", "failure_line")
SEARCHED = {
    **{place.model.__name__: place.columns for place in PLACES.values()},
    "Transcript": (*TRANSCRIPT_TEXT, "masked_text", "unmasked_text"),
    "DeletionRequest": deletion_matches.REQUESTERS_WORDS + deletion_matches.OPERATORS_WORDS,
    "HousePlaybook": deletion_matches.PLAYBOOK_TEXT,
}
# Columns that no caller's text can reach. Any other text column must be searched by a deletion request.
OUR_OWN = {
    "Acceptance": "model_provider",
    "ApiKey": "locked_seal prefix pseudonym",
    "AuditEntry": "subject_kind subject",
    "DeletionRequest": "reference counts",
    "ErasureReceipt": "counts",
    "FormerKey": "prefix",
    "Installation": "generated_secret_key data_folder written_by",
    "OperatorToken": "prefix",
    "ProviderIdentity": "issuer subject",
    "Session": "playbook playbooks fallback_reason finding",
    "TermsVersion": "version summary text",
    "WebhookAllowance": "name",
    "WebhookDelivery": "last_result",
}


def test_every_text_column_is_searched_or_known_to_hold_no_callers_text():
    uncovered = [
        f"{model.__name__}.{field.name}"
        for app in ("accounts", "counselling")
        for model in apps.get_app_config(app).get_models()
        for field in model._meta.fields
        if isinstance(field, models.CharField | models.TextField | models.JSONField | models.BinaryField)
        and not (field.choices or field.name.endswith("_hash"))
        and field.name not in (*SEARCHED.get(model.__name__, ()), *OUR_OWN.get(model.__name__, "").split())
    ]
    assert uncovered == []


@pytest.fixture
def session(api, key, operator):
    api.counsel(api.key(agent_name="bystander"))
    session = Session.objects.get(pk=api.counsel(key, ask(concern="person_at_risk")).body["session_id"])
    Review.objects.create(session=session, reviewer=operator.user, verdict="wrong")
    return session


@pytest.mark.parametrize(
    ("model", "column"),
    [(model, column) for model in (ApiKey, Episode, Handover, Review) for column in SEARCHED[model.__name__]],
)
def test_a_phrase_is_erased_from_each_column(session, operator, model, column):
    row = {ApiKey: session.key, Episode: session.episode}.get(model) or model.objects.get()
    model.objects.filter(pk=row.pk).update(**{column: "the Große  Platypus"})
    assert NOTHING_MATCHED not in receipt_for(operator, "phrase", "GROSSE platypus")
    assert tables_holding("platypus") == set()
    assert Session.objects.filter(key__name="bystander").exists()


@pytest.mark.parametrize("column", TRANSCRIPT_TEXT)
def test_a_phrase_is_found_anywhere_in_a_transcript(session, operator, column):
    transcript = Transcript.objects.get(pk=session.pk)
    was = getattr(transcript, column)
    setattr(transcript, column, "platypus" if column == "failure_line" else was | {"new": [{"field": "platypus"}]})
    search_columns.fill(session, [transcript])
    transcript.save()
    assert "Sessions 1" in receipt_for(operator, "phrase", "platypus")
    assert tables_holding("platypus") == set()


@pytest.mark.parametrize(
    "fields",
    [
        {"run_id": "job-platypus"},
        {"episode_id": "platypus-1"},
        {"request_id": "platypus-1"},
        {"previous_session_id": "platypus"},
        {"client": {"framework": "platypus"}},
        {"account": [{"number": 1, "action": "make", "outcome": "failed", "detail": "no platypus"}]},
        {"findings": [{"kind": "repeat", "says": "It ran twice", "move": "Feed the platypus"}]},
    ],
)
def test_a_phrase_is_erased_wherever_it_was_sent(api, key, operator, fields):
    api.counsel(key, ask(**fields))
    assert "Sessions 1" in receipt_for(operator, "phrase", "platypus")
    assert tables_holding("platypus") == set()


def test_a_run_id_does_not_outlive_the_session_that_sent_it(api, key, operator):
    api.counsel(key, ask(episode_id="e", run_id="platypus", task_summary="Fix platypus"))
    api.counsel(key, ask(episode_id="e"))
    receipt_for(operator, "phrase", "platypus")
    assert tables_holding("platypus") == set()


def test_other_requests_and_the_operators_check_lose_the_phrase(operator):
    same = send("phrase", "the platypus build").url
    send("name", "wombat", explanation="It built Platypus")
    receipt = receipt_for(operator, "phrase", "platypus", ownership_check="Knew of PLATYPUS")
    assert ("Other deletion requests 2" in receipt, tables_holding("platypus")) == (True, set())
    assert "erased on another request" in words(visitor().get(same))
    assert DeletionRequest.objects.get(identifier="wombat").status == "open"
    assert DeletionRequest.objects.latest("pk").ownership_check == "Knew of [erased]"


@pytest.mark.parametrize("by", ["holder", "operator"])
def test_the_start_of_a_former_key_finds_its_data(api, key, operator, by):
    api.counsel(key)
    if by == "holder":
        api.send("POST", "/v1/me/key", key=api.send("POST", "/v1/me/key", key=key).body["api_key"])
    else:
        ApiKey.objects.update(issued=True)
        issuing.replace(operator.user, ApiKey.objects.get())
    assert "Sessions 1" in receipt_for(operator, "key_prefix", key[:14])
    assert not Session.objects.exists()


@pytest.mark.parametrize("given", [..., str(uuid.uuid4()), uuid.uuid4().hex.upper()], ids=["ours", "uuid", "hex"])
def test_an_episode_id_given_as_a_session_id(api, key, operator, given):
    episode_id = api.counsel(key, ask(episode_id=given)).body["episode_id"]
    api.counsel(key, ask(episode_id=episode_id))
    kept = api.counsel(key).body["session_id"]
    assert "Sessions 2" in receipt_for(operator, "session", episode_id)
    assert str(Session.objects.get().pk) == kept


def test_a_session_id_spares_the_follow_up_that_names_it(api, key, operator):
    first = api.counsel(key, ask(episode_id=...)).body["session_id"]
    api.counsel(key, ask(episode_id=..., previous_session_id=first))
    receipt_for(operator, "session", first)
    assert Session.objects.get().number == 2


def test_part_of_a_name_finds_its_key_and_only_the_mentions_under_another(api, key, operator):
    api.counsel(api.key(agent_name="Golf Personname laptop"))
    api.counsel(key, ask(task_summary="Fix the build for golf personname"))
    kept = api.counsel(key).body["session_id"]
    assert "Sessions 2" in receipt_for(operator, "name", "Golf Personname")
    assert (tables_holding("personname"), str(Session.objects.get().pk)) == (set(), kept)


def test_a_receipt_tells_of_an_erased_name_and_a_revocation(api, key, operator):
    receipt = receipt_for(operator, "key_prefix", key, "keys_and_revoke")
    assert all(line in receipt for line in ("Key names 1", "Keys revoked 1", "Sessions 0"))
    assert api.send("DELETE", "/v1/me", key=api.key()).body["deleted"]["keys_revoked"] == 1


def test_nothing_matched_is_said_when_that_is_so_with_what_was_searched(session, operator):
    receipt = receipt_for(operator, "phrase", "platypus")
    assert NOTHING_MATCHED in receipt
    assert all("review notes" in page for page in (receipt, words(visitor().get("/deletion"))))


def test_a_receipt_tells_of_a_key_that_was_not_ticked(api, key, operator):
    for each in (key, api.key()):
        api.counsel(each, ask(task_summary="Fix the platypus build"))
    receipt = receipt_for(operator, "phrase", "platypus", keys=[ApiKey.objects.first().pk])
    assert all(line in receipt for line in ("Sessions 1", "still matches"))


def test_a_receipt_tells_of_a_house_playbook_that_holds_the_phrase(operator):
    HousePlaybook.objects.create(slug="a", title="Signer", phrases="platypus queue full", summary="Busy", plan="Wait")
    status = send("phrase", "platypus").url
    assert "Signer holds it" in words(operator.get(f"/portal/deletions/{DeletionRequest.objects.get().pk}"))
    approve(operator, "matches")
    deletions.run_due()
    page = words(visitor().get(status))
    assert ("still matches" in page, NOTHING_MATCHED in page) == (True, False)
