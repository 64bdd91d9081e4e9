"""The cache behind django-ratelimit when Redis is configured."""

import logging
import math
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import redis
from django.core.cache import caches
from django.core.cache.backends.base import DEFAULT_TIMEOUT, BaseCache
from redis.backoff import NoBackoff
from redis.retry import Retry

PATIENCE_SECONDS = 0.5
REST_SECONDS = 5

logger = logging.getLogger(__name__)


@cache
def _client(url: str) -> redis.Redis:
    """One per process: under ASGI Django builds a cache, and so would open a connection, for every request."""
    return redis.Redis.from_url(
        url,
        socket_timeout=PATIENCE_SECONDS,
        socket_connect_timeout=PATIENCE_SECONDS,
        retry=Retry(NoBackoff(), 0),
        max_connections=10_000,
    )


class SharedCounters(BaseCache):
    """Counts in Redis, and in this process alone while Redis is away. The day's limits are in the database."""

    _resting_until = 0.0

    def __init__(self, url: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self._redis, self._local = _client(url), caches["local"]

    def answers(self) -> bool:
        try:
            return bool(self._redis.ping())
        except redis.RedisError:
            return False

    def add(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        # allauth notes a used token as True, for a time that is no whole number. Redis takes neither.
        key, value, timeout = self.make_key(key, version), int(value), math.ceil(timeout)
        added = self._count(
            lambda: self._redis.set(key, value, ex=timeout, nx=True), lambda: self._local.add(key, value, timeout)
        )
        return bool(added)

    def set(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> None:
        key = self.make_key(key, version)
        self._count(lambda: self._redis.set(key, value, ex=timeout), lambda: self._local.set(key, value, timeout))

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        key = self.make_key(key, version)
        count = self._count(lambda: self._redis.get(key), lambda: self._local.get(key))
        return default if count is None else int(count)

    def incr(self, key: str, delta: int = 1, version: int | None = None) -> int:
        key = self.make_key(key, version)
        return int(self._count(lambda: self._redis.incr(key, delta), lambda: self._local.incr(key, delta)))

    def _count(self, in_redis: Callable[[], Any], here: Callable[[], Any]) -> Any:
        if time.monotonic() >= SharedCounters._resting_until:
            try:
                return in_redis()
            except redis.RedisError:
                SharedCounters._resting_until = time.monotonic() + REST_SECONDS
                logger.warning("Redis is out of reach; rate limits are counted per process until it returns")
        return here()
