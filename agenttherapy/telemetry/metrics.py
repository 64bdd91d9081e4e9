"""/metrics for Prometheus: the sums of this machine's workers, and gauges from the database."""

import os
from collections.abc import Iterator

from django.apps import apps
from django.conf import settings
from django.db import Error as DatabaseError
from django.db.models import Max, Min
from django.http import HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from rest_framework.request import Request

from accounts.models import Installation
from accounts.refusals import Unauthorized
from agenttherapy.api.base import ProtocolView, bearer_key
from agenttherapy.config.environment import PREFIX
from counselling.models import DueWork, Handover, ModelBudget, RetentionSchedule


class Metrics(ProtocolView):
    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        """The token stands in for the host check: Prometheus uses each machine's own address."""
        sent = bearer_key(request.headers.get("Authorization", ""))
        if not (settings.METRICS_TOKEN and constant_time_compare(sent, settings.METRICS_TOKEN)):
            raise Unauthorized(f"Set {PREFIX}METRICS_TOKEN, and send it as `Authorization: Bearer <token>`.")

    def get(self, request: Request) -> HttpResponse:
        workers = MultiProcessCollector(None) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else REGISTRY  # type: ignore[no-untyped-call]
        text = generate_latest(workers) + generate_latest(_DatabaseGauges())
        return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4, headers={"Cache-Control": "no-store"})


class _DatabaseGauges(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            gauges = list(_read_gauges())
        except DatabaseError:
            gauges = []
        yield GaugeMetricFamily("agenttherapy_database_up", "Whether the database answered.", bool(gauges))
        yield from gauges


def _read_gauges() -> Iterator[Metric]:
    waiting = Handover.objects.filter(handled_at=None).count()
    yield GaugeMetricFamily("agenttherapy_handovers_open", "Hand-overs that nobody has answered or closed.", waiting)

    calls = ModelBudget.objects.filter(day=timezone.localdate()).values_list("calls", flat=True).first()
    yield GaugeMetricFamily("agenttherapy_model_calls_today", "Calls to the model this UTC day.", calls or 0)

    purged = RetentionSchedule.objects.values_list("finished_at", flat=True).first()
    yield GaugeMetricFamily(
        "agenttherapy_retention_finished_timestamp_seconds",
        "When old episodes were last purged; 0 if never.",
        purged.timestamp() if purged else 0,
    )

    overdue = GaugeMetricFamily(
        "agenttherapy_background_overdue_seconds", "How long the oldest due job has waited.", labels=["kind"]
    )
    for model in apps.get_models():
        if issubclass(model, DueWork):
            overdue.add_metric([str(model._meta.model_name)], _overdue_seconds(model))
    yield overdue


def _overdue_seconds(model: type[DueWork]) -> float:
    now, work = timezone.now(), model._default_manager
    due = work.filter(model.is_due(now)).aggregate(Min("due_at"), Max("due_at")).values()
    if model is RetentionSchedule and not work.exists():
        # The first purge has been due since the first start.
        due = Installation.objects.aggregate(Min("created_at")).values()
    # A time set while the clock was ahead is as wrong as it is far off.
    return max((abs(now - moment).total_seconds() for moment in due if moment), default=0)
