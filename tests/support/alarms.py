"""A watchdog's alarms, and a comparison group that they fall in for certain."""

import uuid

from accounts.models import ComparisonGroup
from tests.support.api import ask

REPEATS = {"kind": "same_call", "says": "`npm run build` failed three times.", "move": "Open the file."}
SKIPPED = {"kind": "weakened_test", "says": "Step 4 skipped a test that had just failed.", "move": "Put it back."}


def alarm(**fields):
    """A `stuck` alarm of a new run."""
    stuck = {"trigger": "watchdog", "signature": "repeated_failure", "findings": [REPEATS], "accepts_withheld": True}
    return ask(**stuck | {"run_id": uuid.uuid4().hex} | fields)


def withhold(percent=100):
    """More than an operator can choose."""
    ComparisonGroup.objects.create(percent=percent)
