"""An erasure's receipt, and the clearing of the disk that follows its transaction."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import connection

from accounts import journal
from accounts.database import scrub_erased_bytes, writing
from accounts.models import ApiKey
from counselling.models import ErasureReceipt

ERASED = "erased"
STILL_CLEARING = (
    "A backup or another reader is using the database, so the erased bytes are still on the server's disk. "
    "The service clears them as soon as it can, without being asked again."
)

# The rows to erase, by the name of their place.
Rows = Mapping[str, Sequence[object]]


def issue(key: ApiKey, counts: Mapping[str, int], rows: Rows | None = None) -> ErasureReceipt:
    """Call it in the transaction that erased these rows, or with none, everything under the key."""
    receipt = create(key, counts)
    journal.record(ERASED, key=key.pseudonym, receipt=receipt.pk, rows=rows)
    return receipt


def create(key: ApiKey, counts: Mapping[str, int], **fields: object) -> ErasureReceipt:
    on_sqlite = connection.vendor == "sqlite"
    return ErasureReceipt.objects.create(key=key, counts=dict(counts), clearing_disk=on_sqlite, **fields)


def clear_disk(receipt: ErasureReceipt) -> ErasureReceipt:
    """Call it after the commit. It never fails: what it leaves undone stays on the receipt, for `run_due`."""
    if receipt.clearing_disk and scrub_erased_bytes():
        receipt.clearing_disk = False
        with suppress(DatabaseError), writing():
            receipt.save(update_fields=["clearing_disk"])
    return receipt


def run_due() -> None:
    waiting = ErasureReceipt.objects.filter(clearing_disk=True)
    # Read first: the scrub covers only what has committed by then.
    ids = list(waiting.values_list("pk", flat=True)[:500])
    if ids and scrub_erased_bytes(patience_seconds=0):
        with writing():
            waiting.filter(pk__in=ids).update(clearing_disk=False)


def describe(receipt: ErasureReceipt) -> str:
    return f"Receipt {receipt}. {STILL_CLEARING}" if receipt.clearing_disk else f"Receipt {receipt}."
