import base64
import json
import os
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db.models import F
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook

from accounts.models import ApiKey
from counselling.models import Handover, WebhookAllowance, WebhookDelivery, WebhookPause
from counselling.services.handovers import webhook_message, webhooks
from tests.faults.receiver import receiving
from tests.support.api import EXPIRED_LOGIN, ask


@pytest.fixture
def receiver(settings, monkeypatch):
    monkeypatch.setattr(webhooks, "PACE", timedelta())
    settings.REQUESTS_PER_MINUTE = 100
    with receiving() as server:
        settings.WEBHOOK_URL = server.url
        yield server


def escalate(api, key, **fields):
    assert api.counsel(key, ask(concern="person_at_risk", **fields)).body["escalation"]["required_now"]


def hand_over(api, key, **fields):
    """One that is not urgent."""
    assert api.counsel(key, ask(attempts=EXPIRED_LOGIN, **fields)).body["handover_id"]


def sent(receiver, field):
    webhooks.run_due()
    return [json.loads(body)["data"][field] for body, _ in receiver.messages]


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


def test_the_body_keeps_the_keys_that_receivers_read(api, key, receiver):
    hand_over(api, key)
    webhooks.run_due()
    ((body, _),) = receiver.messages
    payload = json.loads(body)
    assert set(payload) == {"type", "timestamp", "text", "mrkdwn", "unfurl_links", "unfurl_media", "data"}
    assert set(payload["data"]) == {
        *("handover_id", "urgency", "episode_id", "key_name", "key_prefix"),
        *("run_id", "cause", "question", "summary", "url"),
    }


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
    body = receiver.messages[0][0]
    assert (b"bilby" in body, json.loads(body)["data"]["question"]) == (False, None)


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
    hand_over(api, key)
    webhooks.run_due()
    api.send("DELETE", "/v1/me/data", key=key)
    hand_over(api, key)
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


def test_its_link_leads_to_its_own_note_and_it_tells_of_an_outcome(api, key, receiver, operator):
    answer = api.counsel(key, ask(concern="irreversible_step", task_summary="Drop the bilby table")).body
    api.report(key, answer["session_id"], "resolved")
    assert sent(receiver, "handover_id") == [answer["handover_id"]]
    message = json.loads(receiver.messages[0][0])
    assert message["text"].startswith("Urgent: an irreversible step. Agent test agent needs a person")
    assert "It has since reported: resolved." in message["text"]
    assert "Drop the bilby table" in operator.get(message["data"]["url"]).text


def test_an_urgent_one_goes_first_and_does_not_wait_behind_the_hourly_cap(api, key, receiver, settings):
    settings.WEBHOOKS_PER_HOUR = 2
    for _ in range(3):
        hand_over(api, key)
    api.counsel(key, ask(concern="irreversible_step"))
    assert sent(receiver, "urgency") == ["irreversible_step", None, None]
    escalate(api, key)
    assert sent(receiver, "urgency")[3:] == ["person_at_risk"]


def test_strangers_can_neither_flood_the_operator_nor_crowd_out_an_issued_key(api, receiver, settings):
    settings.URGENT_WEBHOOKS_PER_HOUR, settings.WEBHOOKS_PER_HOUR = 6, 1
    keys = {name: api.key(agent_name=name) for name in ("a", "b", "c", "d", "fleet")}
    ApiKey.objects.filter(name="fleet").update(issued=True)
    for name in "abcd":
        for _ in range(3):
            escalate(api, keys[name])
    assert sent(receiver, "key_name") == list("aabbcc")
    hand_over(api, keys["a"])
    hand_over(api, keys["fleet"])
    for _ in range(3):
        escalate(api, keys["fleet"])
    assert sent(receiver, "key_name")[6:] == ["fleet"] * 4
    assert WebhookDelivery.objects.filter(status="waiting", last_result="over the hourly cap").count() == 7


def test_messages_are_paced_across_workers(api, key, receiver, monkeypatch):
    pauses = []

    def while_it_pauses(seconds):
        if not pauses:
            pauses.append(seconds)
            webhooks.run_due()

    monkeypatch.setattr(webhooks, "PACE", timedelta(seconds=60))
    monkeypatch.setattr(webhooks, "time", SimpleNamespace(monotonic=time.monotonic, sleep=while_it_pauses))
    escalate(api, key)
    escalate(api, key)
    webhooks.run_due()
    assert (pauses, len(receiver.ids)) == ([60], 1)


@pytest.mark.parametrize(("asked", "seconds"), [("120", 120), ("a date", 300), ("9" * 400, 3600), ("soon", 0)])
def test_retry_after_holds_back_every_message(api, key, receiver, asked, seconds):
    receiver.status, receiver.retry_after = 429, http_date(time.time() + 300) if asked == "a date" else asked
    escalate(api, key)
    escalate(api, key)
    webhooks.run_due()
    pause = WebhookPause.objects.get()
    assert (pause.until - pause.since).total_seconds() == pytest.approx(seconds, abs=30)
    if seconds:
        run_what_waits()
        assert len(receiver.ids) == 1
        receiver.status = 200
        WebhookPause.objects.update(until=timezone.now())
        run_what_waits()
        assert set(WebhookDelivery.objects.values_list("status", flat=True)) == {"delivered"}


@pytest.mark.parametrize("attempts_made", [0, 1])
def test_a_clock_that_was_ahead_holds_nothing_back(api, key, receiver, attempts_made):
    escalate(api, key)
    receiver.status = 500
    for _ in range(attempts_made):
        webhooks.run_due()
    ahead = timedelta(minutes=20)
    WebhookDelivery.objects.update(due_at=F("due_at") + ahead)
    WebhookPause.objects.update(since=F("since") + ahead, until=F("until") + ahead)
    receiver.status = 200
    webhooks.run_due()
    assert state() == ("delivered", attempts_made + 1, "")


def test_a_long_wait_for_a_retry_is_kept(api, key, receiver):
    receiver.status = 500
    escalate(api, key)
    for _ in range(8):
        run_what_waits()
        webhooks.run_due()
    assert state() == ("waiting", 8, "HTTP 500")
