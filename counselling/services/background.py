"""Every kind of background work. Each is idempotent, and quick when nothing is due."""

from collections.abc import Callable

from counselling.services.handovers import webhooks
from counselling.services.privacy import deletions, receipts, retention

POLL_SECONDS = 2

JOBS: dict[str, Callable[[], None]] = {
    "retention": retention.run_due,
    "deletions": deletions.run_due,
    "receipts": receipts.run_due,
    "webhooks": webhooks.run_due,
}
