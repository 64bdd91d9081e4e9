"""Each measure takes a database's name and yields figures with their targets."""

import os
import statistics
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from benchmarks.server.load import FLOOR, MCP, QUESTIONS, REST, Side, interleave
from benchmarks.server.stack import megabytes, serving
from benchmarks.server.waiting import Fleet, Operator
from tests.support.servers import eventually

FEW, MANY = 1000, 1_000_000
WAITING = 1000
SOAK_REQUESTS, SOAK_STEPS = 50_000, 10


class Figure(NamedTuple):
    name: str
    value: float
    detail: str
    at_least: float = 0
    at_most: float = float("inf")


def throughput(database: str) -> Iterator[Figure]:
    with serving(database) as (service, keys):
        floor, counsel = Side(service.port, keys, FLOOR), Side(service.port, keys, REST)
        interleave(floor, counsel, rounds=8, count=400)
    rates = f"{counsel.per_second:.0f} and {floor.per_second:.0f} a second"
    yield Figure("throughput / floor's", counsel.per_second / floor.per_second, rates, at_least=0.2)
    yield _latency_ratio("p99 / floor's", counsel, floor, 99, at_most=5)


def mcp(database: str) -> Iterator[Figure]:
    with serving(database) as (service, keys):
        rest, tool = Side(service.port, keys[:1], REST), Side(service.port, keys[:1], MCP)
        interleave(rest, tool, rounds=30, count=20)
    yield _latency_ratio("MCP's median / REST's", tool, rest, 50, at_most=1.3)


def growth(database: str) -> Iterator[Figure]:
    with serving(database) as (small, small_keys), serving(database) as (large, large_keys):
        for service, keys, sessions in ((small, small_keys, FEW), (large, large_keys, MANY)):
            service.counsel(keys[0], QUESTIONS[0])
            service.kill(service.process)
            service.manage("fill", str(sessions))
            service.start()
        few, many = Side(small.port, small_keys[:1], REST), Side(large.port, large_keys[:1], REST)
        interleave(few, many, rounds=20, count=20)
        yield _latency_ratio(f"median at {MANY:,} / at {FEW:,}", many, few, 50, at_most=1.2)
        yield _memory_ratio("export", _export(large, large_keys[1]), _export(small, small_keys[1]))
        yield _memory_ratio("purge", _purge(large), _purge(small))


def memory(database: str) -> Iterator[Figure]:
    with serving(database) as (service, keys):
        sizes = []
        for _ in range(SOAK_STEPS):
            Side(service.port, keys, REST).send(SOAK_REQUESTS // SOAK_STEPS * 4 // 5)
            Side(service.port, keys, MCP).send(SOAK_REQUESTS // SOAK_STEPS // 5)
            sizes.append(megabytes(service.process.pid))
        peak = megabytes(service.process.pid, "VmHWM")
    yield Figure("worker's peak, MB", peak, f"over {SOAK_REQUESTS:,} sessions, a fifth by MCP", at_most=300)
    steps = " ".join(f"{size:.0f}" for size in sizes)
    yield Figure("memory at the end / after a tenth", sizes[-1] / sizes[0], f"{steps} MB", at_most=1.1)


def start(database: str) -> Iterator[Figure]:
    with serving(database) as (service, keys):
        seconds = []
        for _ in range(5):
            service.kill(service.process)
            started = time.perf_counter()
            service.start()
            Side(service.port, keys[:1], REST).send(1)
            seconds.append(time.perf_counter() - started)
    yield Figure("warm start to first advice, s", statistics.median(seconds), "median of 5", at_most=5)


def answers(database: str) -> Iterator[Figure]:
    """On PostgreSQL with two workers, so that some agents wait in a process that did not take the answer."""
    workers = 2 if database == "PostgreSQL" else 1
    with ThreadPoolExecutor(1) as pool, serving(database, workers) as (busy, keys), serving(database, workers) as quiet:
        eventually(lambda: len(busy.workers) == len(quiet[0].workers) == workers, seconds=120)
        fleet, operator, idle = Fleet(busy, keys[0], WAITING), Operator(busy), _threads(busy)
        waiting = pool.submit(fleet.wait)
        eventually(lambda: fleet.all_sent.is_set() or waiting.done(), seconds=600)
        crowded, usual = Side(busy.port, keys[1:2], REST), Side(quiet[0].port, quiet[1][:1], REST)
        interleave(crowded, usual, rounds=10, count=5, warm_up=10)
        threads, logged = _threads(busy), len(busy.events)
        pressed = operator.answer_all(fleet.ids[0])
        seconds = [moment - pressed for moment in waiting.result(timeout=120)]
        ended = Counter(event["pid"] for event in busy.events[logged:] if event.get("route") in ("api:handover", "mcp"))
    detail = f"by worker: {sorted(ended.values())}; {threads} threads while they waited, and {idle} before"
    yield Figure(f"last of {WAITING:,} answers, s", max(seconds), detail, at_most=2)
    yield _latency_ratio("counselling meanwhile / usual", crowded, usual, 50, at_most=2)


def _threads(service: Any) -> int:
    return sum(len(os.listdir(f"/proc/{pid}/task")) for pid in service.workers)


def _export(service: Any, key: str) -> tuple[int, float]:
    request = urllib.request.Request(f"{service.url}/v1/me/data", headers={"Authorization": f"Bearer {key}"})
    with urllib.request.urlopen(request) as reply:
        sessions = reply.read().count(b'"reports":')
    return sessions, megabytes(service.process.pid, "VmHWM")


def _purge(service: Any) -> tuple[int, float]:
    service.kill(service.process)  # or its own purge could get there first
    episodes, peak = service.manage("purge").split()
    return int(episodes), float(peak)


def _memory_ratio(job: str, large: tuple[int, float], small: tuple[int, float]) -> Figure:
    detail = " and ".join(f"{peak:.0f} MB for {sessions:,} sessions" for sessions, peak in (large, small))
    return Figure(f"{job}'s peak memory, large / small", large[1] / small[1], detail, at_most=1.25)


def _latency_ratio(name: str, side: Side, base: Side, percentile: int, at_most: float) -> Figure:
    ms, base_ms = side.ms(percentile), base.ms(percentile)
    return Figure(name, ms / base_ms, f"{ms:.1f} and {base_ms:.1f} ms", at_most=at_most)
