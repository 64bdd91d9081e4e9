"""Short windows are counted by django-ratelimit; the day is counted on the key's row, which must be locked."""

import ipaddress
import threading
from collections import Counter, deque
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone
from django_ratelimit.core import get_usage

from accounts.database import writing
from accounts.models import ApiKey
from accounts.refusals import RateLimited

FLOOD_FACTOR = 12

_unwritten_refusals: deque[int] = deque()
_writing_refusals = threading.Lock()


class _Usage(NamedTuple):
    used: int
    retry_after: int


def count_registration(address: str) -> None:
    count_for_address("registration", address, settings.REGISTRATIONS_PER_HOUR, "sign-ups")


def count_for_address(group: str, address: str, per_hour: int, what: str) -> None:
    usage = _usage(group, _network_of(address), "h", increment=True)
    if usage.used > per_hour:
        raise RateLimited(f"This address has made its {per_hour} {what} for the hour.", usage.retry_after)


def count_toward_flood(key: ApiKey) -> None:
    limit = FLOOD_FACTOR * key.minute_limit
    usage = _usage("flood", key.pseudonym, "m", increment=True)
    if usage.used > limit:
        _count_flood_refusal(key)
        raise RateLimited(f"This key has sent more than {limit} requests in a minute.", usage.retry_after)


def take_from_minute(key: ApiKey) -> None:
    _check_minute(key, take=True)


def take_session(key: ApiKey) -> None:
    """The minute is checked first, but a refusal for the day takes nothing from it."""
    day_is_full = key.sessions_today >= key.day_limit
    _check_minute(key, take=not day_is_full)
    if day_is_full:
        now = timezone.now()
        midnight = datetime.combine(now.date() + timedelta(days=1), time.min, now.tzinfo)
        reason = f"This key has had its {key.day_limit} sessions for the day (UTC)."
        raise RateLimited(reason, int((midnight - now).total_seconds()) + 1)
    _add_to_today(key, sessions=1)


def give_session_back(key: ApiKey, taken_on: date) -> None:
    if taken_on == timezone.localdate() and key.sessions_today:
        _add_to_today(key, sessions=-1)


def count_refusal(key: ApiKey) -> None:
    _add_to_today(key, refusals=1)


def _add_to_today(key: ApiKey, sessions: int = 0, refusals: int = 0) -> None:
    key.counted_sessions, key.counted_refusals = key.sessions_today + sessions, key.refusals_today + refusals
    key.counted_day = timezone.localdate()
    key.save(update_fields=["counted_day", "counted_sessions", "counted_refusals"])


def _count_flood_refusal(key: ApiKey) -> None:
    """One thread writes for all, so that a flood never holds more than one place in the queue of writers."""
    _unwritten_refusals.append(key.pk)
    while _unwritten_refusals and _writing_refusals.acquire(blocking=False):
        try:
            batch = Counter(_unwritten_refusals.popleft() for _ in range(len(_unwritten_refusals)))
            with writing():
                for current in ApiKey.objects.select_for_update().filter(pk__in=batch).order_by("pk"):
                    _add_to_today(current, refusals=batch[current.pk])
        finally:
            _writing_refusals.release()


def _check_minute(key: ApiKey, *, take: bool) -> None:
    """A refusal takes nothing, so a limit that is raised applies at once. The key's row must be locked."""
    usage = _usage("minute", key.pseudonym, "m", increment=False)
    if usage.used >= key.minute_limit:
        raise RateLimited(f"This key has had its {key.minute_limit} requests for the minute.", usage.retry_after)
    if take:
        _usage("minute", key.pseudonym, "m", increment=True)


def _usage(group: str, subject: str, period: str, *, increment: bool) -> _Usage:
    # The library starts a new count for each rate, so it is never told the real limit, which may change.
    usage = get_usage(None, group=group, key=lambda *_: subject, rate=f"1/{period}", increment=increment)
    return _Usage(usage["count"], usage["time_left"] + 1)


def _network_of(address: str) -> str:
    """One IPv6 user holds a whole /64."""
    try:
        ip = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(ip.ipv4_mapped or ipaddress.ip_network((int(ip), 64), strict=False))
