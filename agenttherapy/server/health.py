"""Whether the service can do its work, which takes a write: a full disk or a read-only replica still answers reads."""

import threading
import time

from django.utils import timezone

from accounts.database import writing
from counselling.models import HealthProbe


class _Prober:
    """Anyone may ask, so those that come together share one write, and never queue up before the sessions."""

    def __init__(self) -> None:
        self._turn, self._last_success_began = threading.Lock(), float("-inf")

    def __call__(self) -> None:
        asked = time.monotonic()
        with self._turn:
            if self._last_success_began <= asked:
                began = time.monotonic()
                _write()
                self._last_success_began = began


def _write() -> None:
    probe = HealthProbe(pk=1, written_at=timezone.now())
    with writing():
        HealthProbe.objects.bulk_create(
            [probe], update_conflicts=True, unique_fields=["id"], update_fields=["written_at"]
        )


require_writable_database = _Prober()
