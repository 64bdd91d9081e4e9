from datetime import timedelta

from django.db.models import F

from accounts.models import ApiKey
from tests.support.api import ask


def codes(api, key, count):
    return [api.counsel(key).code for _ in range(count)]


def test_five_a_minute(api, key, still_clock):
    assert codes(api, key, 5) == [200] * 5
    limited = api.counsel(key)
    assert limited.verdict == (429, "rate_limited")
    assert 1 <= limited.body["retry_after"] == int(limited.headers["Retry-After"]) <= 61
    assert ApiKey.objects.get().refusals_today == 1
    still_clock.now += 61
    assert codes(api, key, 1) == [200]


def test_retries_caps_and_refusals_do_not_use_the_minute(api, key, still_clock):
    body = ask(episode_id="e")
    for sent in [body] * 4 + [ask(episode_id="e", request_id=...)] * 4 + [ask(concern="sad")] * 4:
        api.counsel(key, sent)
    assert codes(api, key, 4) == [200, 200, 200, 429]


def test_a_refusal_for_the_day_does_not_use_the_minute(api, key, still_clock):
    ApiKey.objects.update(sessions_per_day=1)
    assert codes(api, key, 6) == [200] + [429] * 5
    ApiKey.objects.update(sessions_per_day=10)
    assert codes(api, key, 5) == [200] * 4 + [429]


def test_the_day_survives_deletion_and_rotation_and_ends_at_midnight(api, key, settings):
    settings.SESSIONS_PER_DAY = 2
    assert codes(api, key, 3) == [200, 200, 429]
    api.send("DELETE", "/v1/me/data", key=key)
    key = api.send("POST", "/v1/me/key", key=key).body["api_key"]
    assert codes(api, key, 1) == [429]
    ApiKey.objects.update(counted_day=F("counted_day") - timedelta(days=1))
    assert codes(api, key, 1) == [200]


def test_requests_of_all_kinds_share_a_flood_limit(api, settings, still_clock):
    settings.REQUESTS_PER_MINUTE = 1
    key = api.key(accept=False)
    assert [api.send("GET", "/v1/me", key=key).code for _ in range(12)] == [200] * 12
    assert api.counsel(key, b"{").verdict == (429, "rate_limited")


def test_every_refusal_of_a_flood_is_counted(api, key, still_clock):
    refused = codes(api, key, 70).count(429)
    assert ApiKey.objects.get().refusals_today == refused == 65


def test_a_changed_limit_applies_to_the_minute_under_way(api, key, still_clock):
    assert codes(api, key, 8) == [200] * 5 + [429] * 3
    ApiKey.objects.update(requests_per_minute=4)
    assert codes(api, key, 1) == [429]
    ApiKey.objects.update(requests_per_minute=6)
    assert codes(api, key, 2) == [200, 429]
