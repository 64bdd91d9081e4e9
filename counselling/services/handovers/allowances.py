"""How many webhooks may begin in a clock hour. Urgent ones are counted apart, so that no flood holds them back."""

import math
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db.models import F, Q

from counselling.models import Handover, WebhookAllowance

# So that one self-registered key cannot use up what they all share.
SHARE_OF_ONE_KEY = 1 / 3


class Allowance(NamedTuple):
    name: str
    limit: int
    covers: Q  # of deliveries


def take(handover: Handover, hour: datetime) -> Allowance | None:
    """Counts one message, or returns the allowance that has no room for it. One sender calls this at a time."""
    allowances = _allowances_of(handover)
    rows = WebhookAllowance.objects.filter(hour=hour, name__in=[allowance.name for allowance in allowances])
    used = dict(rows.values_list("name", "messages"))
    if full := next((each for each in allowances if used.get(each.name, 0) >= each.limit), None):
        return full
    new = [WebhookAllowance(hour=hour, name=allowance.name) for allowance in allowances]
    WebhookAllowance.objects.bulk_create(new, ignore_conflicts=True)
    rows.update(messages=F("messages") + 1)
    return None


def _allowances_of(handover: Handover) -> list[Allowance]:
    ordinary = Q(handover__urgency="")
    if not handover.urgency:
        return [Allowance("ordinary", settings.WEBHOOKS_PER_HOUR, ordinary)]
    limit = settings.URGENT_WEBHOOKS_PER_HOUR
    own = Allowance(f"urgent, key {handover.key_id}", limit, ~ordinary & Q(handover__key=handover.key_id))
    if handover.key.issued:
        return [own]
    shared = Allowance("urgent, self-registered", limit, ~ordinary & Q(handover__key__issued=False))
    return [shared, own._replace(limit=math.ceil(limit * SHARE_OF_ONE_KEY))]
