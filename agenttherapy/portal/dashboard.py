from bisect import bisect_right
from itertools import pairwise

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from agenttherapy.portal import charts
from agenttherapy.portal.access import StaffRequest
from counselling.contract.vocabulary import Outcome
from counselling.contract.worth import Record
from counselling.models import ModelBudget, RetentionSchedule
from counselling.services.dashboard_figures import UNREPORTED, Period, percentiles
from counselling.services.privacy import retention

PERIODS = ("7", "30", "90")
RECORDS_AT_EACH_END = 4
LATENCY_BANDS = {"10 ms": 10, "25 ms": 25, "0.1 s": 100, "1 s": 1000, "5 s": 5000, "more": float("inf")}


def dashboard(request: StaffRequest) -> HttpResponse:
    days = request.GET["days"] if request.GET.get("days") in PERIODS else "30"
    period, purge = Period(int(days)), RetentionSchedule.objects.exclude(finished_at=None).first()
    context: dict[str, object] = {
        "days": days,
        "periods": PERIODS,
        "since": period.days[0].isoformat(),
        "purge": purge,
        "purge_is_late": purge and purge.finished_at and timezone.now() - purge.finished_at > 3 * retention.INTERVAL,
        "retention_days": settings.RETENTION_DAYS,
        "model": settings.MODEL_PROVIDER,
        "budget": settings.MODEL_CALLS_PER_DAY,
        "spent": ModelBudget.objects.filter(day=timezone.localdate()).first(),
    }
    if latencies := period.latencies():
        context |= _latency(latencies) | _breakdowns(period)
    return render(request, "portal/dashboard.html", context)


def _breakdowns(period: Period) -> dict[str, object]:
    tally = period.tally()
    outcomes = {name: tally.outcomes[name] for name in Outcome}
    per_day = {f"{day.day} {day:%b}": count for day, count in period.sessions_per_day().items()}
    worth = period.worth(tally)
    return {
        "total": tally.outcomes.total(),
        "reported": tally.outcomes.total() - tally.outcomes[UNREPORTED],
        "unreported": tally.outcomes[UNREPORTED],
        "per_day": charts.columns("Sessions a day", per_day, width=600, height=340),
        "per_day_for_phones": charts.columns("Sessions a day", per_day, width=340, height=220),
        "outcomes": outcomes,
        "outcome_ring": charts.ring("Outcomes", {name.replace("_", " "): count for name, count in outcomes.items()}),
        "states": tally.states.most_common(),
        "causes": tally.causes.most_common(),
        "worth": worth,
        "sides": (worth.comparison.with_advice, worth.comparison.without_advice),
        "playbooks": _both_ends(worth.playbooks),
        "findings": _both_ends(worth.findings),
        "conduct": list(worth.conduct_alarms.items()),
        "conduct_total": tally.conduct.total(),
        "unmatched": period.unmatched_failures(),
        "model_use": tally.model,
        "fallbacks": tally.fallbacks.most_common(),
        "fell_back": tally.fallbacks.total(),
    }


def _both_ends(best_first: list[Record]) -> dict[str, list[Record]]:
    end = RECORDS_AT_EACH_END
    if len(best_first) <= 2 * end:
        return {"most": best_first}
    return {"most": best_first[:end], "between": best_first[end:-end], "least": best_first[-end:]}


def _latency(ascending: list[int]) -> dict[str, object]:
    edges = [0, *(bisect_right(ascending, limit) for limit in LATENCY_BANDS.values())]
    bands = dict(zip(LATENCY_BANDS, (end - start for start, end in pairwise(edges)), strict=True))
    return {
        "latency": percentiles(ascending),
        "latency_sample": len(ascending),
        "latency_chart": charts.columns("Sessions by time to answer", bands, width=420, height=190),
    }
