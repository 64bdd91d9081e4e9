"""How long hand-overs wait for a person's answer."""

import math
from datetime import datetime
from statistics import median

from django.db.models import Count, Q

from counselling.contract.worth import AnswerTimes
from counselling.models import Handover

MOST_TIMED = 1000


def since(start: datetime) -> AnswerTimes:
    filed, answered = Handover.objects.filter(created_at__gte=start), Q(answered_at__isnull=False)
    counts = filed.aggregate(
        handovers=Count("pk"), answered=Count("pk", filter=answered), waiting=Count("pk", filter=Q(handled_at=None))
    )
    latest = filed.filter(answered).order_by("-pk").values_list("created_at", "answered_at")[:MOST_TIMED]
    waits = sorted(max((given - asked).total_seconds(), 0) for asked, given in latest if given)
    return AnswerTimes(
        **counts,
        closed_unanswered=counts["handovers"] - counts["answered"] - counts["waiting"],
        timed=len(waits),
        median_seconds=median(waits) if waits else None,
        slowest_tenth_seconds=waits[math.ceil(0.9 * len(waits)) - 1] if waits else None,
    )
