"""After a restore: redo the erasures and revocations that the backup lacks, and say what could not be redone."""

import sys
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import Max

from accounts import journal
from accounts.database import scrub_erased_bytes
from accounts.models import ApiKey, Installation
from accounts.services import keys
from counselling.services.privacy import receipts
from counselling.services.privacy.redo import redo

_FIX = "run `agenttherapy-server redo_erasures FOLDER`"


def catch_up() -> str:
    """Redoes what this data folder's journal holds, and says how much that was."""
    redone = redo()
    scrub_erased_bytes()
    return (
        f"Redone from the journal: erasures {redone[receipts.ERASED]}, "
        f"revoked keys {redone[keys.REVOKED]}, replaced keys {redone[keys.REPLACED]}."
    )


def report_restore() -> str:
    """Also takes over the journal of the folder in which the backed-up service ran, if that is within reach."""
    former = Installation.objects.values_list("data_folder", flat=True).first()
    source = former if former and _adopted(Path(former)) else settings.DATA_DIR
    outcome = catch_up()
    if _journal_reaches_back():
        return f"{outcome} It is the one kept in {source}. If the service has also used another data folder, {_FIX}."
    return (
        "WARNING: this database comes from a backup, and the journal of what was erased since then is missing "
        "or begins too late. Data that was deleted after the backup is back, and keys that were revoked or replaced "
        f"after it work again. If you still have the old data folder, or its {journal.FILE_NAME}, {_FIX} "
        f"before anyone uses the service. If not, erase and revoke them again in the portal. {outcome}"
    )


def catch_up_at_start() -> None:
    """PostgreSQL is restored with its own tools, so it is the next start that finds out."""
    if _restored_by_postgresql():
        print(report_restore(), file=sys.stderr, flush=True)
    else:
        catch_up()


def note_start() -> None:
    journal.begin()
    Installation.objects.update(data_folder=str(settings.DATA_DIR))
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("UPDATE accounts_installation SET written_by = (txid_current() % 4294967296)::text")


def _restored_by_postgresql() -> bool:
    """A restore writes every row anew, in another transaction than the one that this row names."""
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM accounts_installation WHERE written_by NOT IN ('', xmin::text)")
        return cursor.fetchone() is not None


def _adopted(folder: Path) -> bool:
    try:
        return journal.adopt(folder)
    except OSError:
        return False


def _journal_reaches_back() -> bool:
    """The backup is no older than the last use of a key in it. With no keys, it can bring nothing back."""
    times = [time for time in ApiKey.objects.aggregate(Max("created_at"), Max("last_used_at")).values() if time]
    began = journal.began_at()
    return not times or (began is not None and began <= max(times))
