"""The dashboard's figures, in a fixed number of queries."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Any

from django.db.models import CharField, Count, Max, QuerySet, Sum
from django.db.models.functions import Cast, Left
from django.utils import timezone

from accounts.services import comparison_group
from agenttherapy_client.findings.finding import CONDUCT_KINDS, STUCK_KINDS
from counselling.contract.vocabulary import CounsellorName, Outcome, State
from counselling.contract.worth import Record, Worth
from counselling.counsellor.house import house_playbook_matches
from counselling.models import Episode, Session
from counselling.models.episodes import COMPARED
from counselling.models.sessions import TALLIED
from counselling.services.house.playbooks import active_playbooks
from counselling.services.review import anonymised
from counselling.services.stored_text import stored_request
from counselling.services.worth import answer_times, sides

UNREPORTED = "unreported"
LATENCY_SAMPLE = 10_000
MOST_FAILURES = 7
# Some of the commonest may have had a playbook written for them since.
FAILURES_LOOKED_AT = 100


@dataclass
class Tally:
    states: Counter[str] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    fallbacks: Counter[str] = field(default_factory=Counter)
    model: Counter[str] = field(default_factory=Counter)
    playbooks: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    findings: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    conduct: Counter[str] = field(default_factory=Counter)
    withheld: int = 0

    def count_advice(self, playbook: str, finding: str, outcome: str, sessions: int) -> None:
        self.playbooks[playbook][outcome] += sessions
        if finding in STUCK_KINDS:
            self.findings[finding][outcome] += sessions


class Period:
    """The last so many UTC days, today among them."""

    def __init__(self, days: int) -> None:
        self.days = [timezone.localdate() - timedelta(ago) for ago in reversed(range(days))]
        self._start = datetime.combine(self.days[0], time.min, UTC)
        self._sessions: QuerySet[Session] = Session.answered.filter(created_at__gte=self._start)

    def sessions_per_day(self) -> dict[date, int]:
        # Not TruncDate, which on SQLite calls Python for every row.
        days = Session.objects.filter(created_at__gte=self._start).values_list(
            Left(Cast("created_at", CharField()), 10)
        )
        counts: dict[str, int] = dict(days.annotate(Count("created_at")))
        return {day: counts.get(day.isoformat(), 0) for day in self.days}

    def tally(self) -> Tally:
        """One pass over the sessions gives every breakdown."""
        tally = Tally()
        rows = self._sessions.values_list(*TALLIED).annotate(
            Count("created_at"), Sum("input_tokens"), Sum("output_tokens")
        )
        for (
            playbook,
            state,
            cause,
            outcome,
            counsellor,
            fallback,
            finding,
            withheld,
            count,
            tokens_in,
            tokens_out,
        ) in rows:
            tally.states[state] += count
            tally.causes[cause] += count
            tally.outcomes[outcome or UNREPORTED] += count
            tally.withheld += count * withheld
            was_carry_on = state == State.PROGRESSING and counsellor != CounsellorName.BUILTIN
            if not withheld and not was_carry_on:
                tally.count_advice(playbook, finding, outcome or UNREPORTED, count)
            if finding in CONDUCT_KINDS:
                tally.conduct[finding] += count
            tally.model["answers"] += 0 if counsellor == CounsellorName.BUILTIN else count
            tally.model["input_tokens"] += tokens_in
            tally.model["output_tokens"] += tokens_out
            if fallback:
                tally.fallbacks[fallback] += count
        return tally

    def worth(self, tally: Tally) -> Worth:
        drawn = Episode.objects.filter(drawn_at_percent__isnull=False, created_at__gte=self._start)
        runs = [sides.Alike(*row) for row in drawn.values_list(*COMPARED).annotate(Count("created_at"))]
        return Worth(
            comparison=sides.compare(runs, comparison_group.percent()),
            withheld_alarms=tally.withheld,
            playbooks=_best_first(tally.playbooks),
            findings=_best_first(tally.findings),
            conduct_alarms=dict(tally.conduct.most_common()),
            answer_times=answer_times.since(self._start),
        )

    def latencies(self) -> list[int]:
        """Of the latest sessions, in ascending order."""
        return sorted(self._sessions.order_by("-created_at").values_list("latency_ms", flat=True)[:LATENCY_SAMPLE])

    def unmatched_failures(self) -> list[tuple[dict[str, Any], int]]:
        """The commonest that still have no playbook, each as one of its sessions and a count.

        Stateless sessions count but cannot be quoted.
        """
        unmatched = self._sessions.filter(unmatched=True).exclude(failure_hash="")
        counted = unmatched.values_list("failure_hash").annotate(count=Count("created_at"))
        counts: dict[str, int] = dict(counted.order_by("-count", "failure_hash")[:FAILURES_LOOKED_AT])
        alike = unmatched.filter(failure_hash__in=counts).values_list("failure_hash", "key__stateless")
        # Stateless ones come first, so that one with text replaces them.
        latest = {row[0]: row[2] for row in alike.annotate(Max("created_at")).order_by("-key__stateless")}
        examples = anonymised.with_text(unmatched.filter(created_at__in=latest.values()))
        found = {s.failure_hash: s for s in examples if latest.get(s.failure_hash) == s.created_at}
        phrases = [phrase for playbook in active_playbooks() for phrase in playbook.phrases]
        still_open = (each for each in counts if each in found and not _is_caught(found[each], phrases))
        return [(anonymised.describe(found[each]), counts[each]) for each in islice(still_open, MOST_FAILURES)]


def percentiles(ascending: list[int]) -> dict[str, int]:
    return {f"p{rank}": ascending[len(ascending) * rank // 100] for rank in (50, 95, 99)}


def _best_first(outcomes: dict[str, Counter[str]]) -> list[Record]:
    """One success in one report should not outrank ninety in a hundred, hence the prior."""
    records = (
        Record(
            name=name,
            sessions=seen.total(),
            reported=seen.total() - seen[UNREPORTED],
            resolved=seen[Outcome.RESOLVED],
            partly_resolved=seen[Outcome.PARTLY_RESOLVED],
        )
        for name, seen in outcomes.items()
    )
    reported = (record for record in records if record.reported)
    return sorted(reported, key=lambda record: (-(record.resolved + 1) / (record.reported + 2), record.name))


def _is_caught(session: Session, phrases: list[str]) -> bool:
    transcript = getattr(session, "transcript", None)
    return transcript is not None and house_playbook_matches(phrases, stored_request(transcript.request))
