"""Doing again what the journal holds and the database, restored from a backup, does not."""

from collections import Counter
from collections.abc import Callable

from django.conf import settings

from accounts import journal
from accounts.database import writing
from accounts.journal import Entry
from accounts.models import ApiKey
from accounts.services import keys, tokens
from counselling.models import DeletionRequest, ErasureReceipt
from counselling.services.privacy import deletions, erasure, receipts, text_places

Status = DeletionRequest.Status


def redo() -> Counter[str]:
    """Counts what had been undone, by kind. A second run changes nothing."""
    done = set(map(str, ErasureReceipt.objects.values_list("pk", flat=True)))
    redone: Counter[str] = Counter()
    for entry in journal.read(settings.DATA_DIR):
        if entry["what"] == deletions.REQUEST_CHANGED:
            _change_request(entry)
        elif entry["what"] == tokens.REVOKED:
            redone[tokens.REVOKED] += tokens.revoke_again(entry)
        elif entry["what"] in _REDO and entry.get("receipt") not in done:
            with writing():
                key = ApiKey.objects.select_for_update().filter(pseudonym=entry["key"]).first()
                redone[entry["what"]] += bool(key and _REDO[entry["what"]](key, entry))
    return +redone


def _erase(key: ApiKey, entry: Entry) -> bool:
    if key.receipts.filter(pk=entry["receipt"]).exists():
        return False
    if entry["rows"] is None:
        # The restored service may have run for a while before it was given this entry.
        counts = erasure.empty_key(key, key.episodes.filter(created_at__lte=entry["at"]))
    else:
        counts = text_places.erase(key, entry["rows"])
    receipts.create(key, counts, id=entry["receipt"], created_at=entry["at"])
    return True


def _revoke(key: ApiKey, entry: Entry) -> bool:
    return bool(ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=entry["at"]))


def _replace(key: ApiKey, entry: Entry) -> bool:
    if key.former_keys.filter(replaced_at__gte=entry["at"]).exists():
        return False
    key.former_keys.create(prefix=key.prefix, replaced_at=entry["at"])
    ApiKey.objects.filter(pk=key.pk).update(**{name: entry[name] for name in keys.SECRET_FIELDS})
    return True


def _change_request(entry: Entry) -> None:
    """One that has lost its words cannot be decided again, so it is closed even if that entry was never written."""
    request = DeletionRequest.objects.filter(reference=entry["reference"])
    with writing():
        request.update(**entry["values"])
        request.filter(identifier="", status=Status.OPEN).update(status=Status.DONE, closed_at=entry["at"])


_REDO: dict[str, Callable[[ApiKey, Entry], bool]] = {
    receipts.ERASED: _erase,
    keys.REVOKED: _revoke,
    keys.REPLACED: _replace,
}
