import base64
import json
import os
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from standardwebhooks import Webhook

from accounts.models import ApiKey
from counselling.models import Handover, WebhookAllowance, WebhookDelivery
from counselling.services.handovers import webhook_message, webhooks
from tests.faults.receiver import receiving
from tests.support.api import ask


@pytest.fixture
def receiver(settings):
    with receiving() as server:
        settings.WEBHOOK_URL = server.url
        yield server


def escalate(api, key, **fields):
    assert api.counsel(key, ask(concern="person_at_risk", **fields)).body["escalation"]["required_now"]


def run_what_waits():
    WebhookDelivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    webhooks.run_due()


def state():
    return WebhookDelivery.objects.values_list("status", "attempts", "last_result").get()


@pytest.mark.parametrize("secret", ["", "whsec_" + base64.b64encode(os.urandom(32)).decode()], ids=["derived", "set"])
def test_it_is_signed_sent_after_the_answer_and_mentions_nobody(api, receiver, settings, secret):
    settings.WEBHOOK_SECRET = secret
    task = "Ping <!channel> & @here <script> {{7*7}}"
    escalate(api, api.key(agent_name="<@U1> fleet"), task_summary=task, run_id="job-7")
    assert receiver.messages == []
    webhooks.run_due()
    (message,) = receiver.messages
    payload = Webhook(secret or webhook_message.signing_secret()).verify(*message)
    assert "Ping &lt;!channel&gt; &amp; @\u200bhere &lt;script&gt; {{7*7}}" in payload["text"]
    assert "<" not in payload["text"]
    assert (payload["type"], payload["data"]["run_id"]) == ("handover.escalated", "job-7")
    assert state() == ("delivered", 1, "")


def test_every_hand_over_gets_a_message_of_its_own(api, key, receiver):
    for _ in range(4):
        api.counsel(key, ask(concern="person_at_risk", episode_id="one"))
        run_what_waits()
    assert [json.loads(body)["type"] for body, _ in receiver.messages] == ["handover.escalated"] * 2 + [
        "handover.capped"
    ]
    assert len(set(receiver.ids)) == 3


def test_a_stateless_keys_message_has_no_text(api, receiver):
    escalate(api, api.key(stateless=True), task_summary="Help the bilby", run_id="bilby", episode_id="bilby")
    webhooks.run_due()
    sent = receiver.messages[0][0]
    assert (b"bilby" in sent, json.loads(sent)["data"]["question"]) == (False, None)


def test_it_is_retried_under_one_id_then_given_up_and_can_be_sent_again(api, key, receiver, operator):
    receiver.status = 500
    escalate(api, key)
    webhooks.run_due()
    webhooks.run_due()
    assert state() == ("waiting", 1, "HTTP 500")
    for _ in range(10):
        run_what_waits()
    assert state() == ("failed", 9, "HTTP 500")
    receiver.status = 200
    operator.post("/portal/hand-overs/send-again")
    webhooks.run_due()
    assert (state()[0], len(receiver.ids), len(set(receiver.ids))) == ("delivered", 10, 1)


def test_a_redirect_is_not_followed(api, key, receiver):
    receiver.status = 307
    escalate(api, key)
    webhooks.run_due()
    assert (state(), len(receiver.ids)) == (("waiting", 1, "HTTP 307"), 1)


def test_a_silent_receiver_is_left(api, key, receiver, monkeypatch):
    monkeypatch.setattr(webhook_message, "TIME_LIMIT_SECONDS", 0.1)
    receiver.answering.clear()
    escalate(api, key)
    webhooks.run_due()
    assert state() == ("waiting", 1, "no reply in time")


def test_past_the_hourly_cap_messages_wait_and_erasure_frees_no_room(api, key, receiver, settings):
    settings.WEBHOOKS_PER_HOUR = 1
    escalate(api, key)
    webhooks.run_due()
    api.send("DELETE", "/v1/me/data", key=key)
    escalate(api, key)
    webhooks.run_due()
    assert (state(), len(receiver.ids)) == (("waiting", 0, "over the hourly cap"), 1)
    WebhookAllowance.objects.update(hour=F("hour") - timedelta(hours=1))
    run_what_waits()
    assert len(receiver.ids) == 2


def test_none_is_sent_once_it_is_handled_or_erased(api, key, receiver):
    escalate(api, key)
    api.send("DELETE", "/v1/me/data", key=key)
    escalate(api, key)
    Handover.objects.update(handled_at=timezone.now())
    webhooks.run_due()
    assert (state()[0], receiver.ids) == ("skipped", [])


def test_a_setting_keeps_them_for_issued_keys(api, key, receiver, settings):
    settings.MODEL_AND_WEBHOOKS_FOR = "issued"
    escalate(api, key)
    ApiKey.objects.update(issued=True)
    escalate(api, key)
    assert (Handover.objects.count(), WebhookDelivery.objects.count()) == (2, 1)
