"""Leaves no hash by which a redacted value can be guessed.

Body hashes covered unredacted text, and are dropped. A hash of an id cannot be made anew without the id, so it is
sealed as it stands. A key's stored digest locks the seal and is then hashed again, after which only the key opens it.
"""

from typing import Any

from django.db import migrations
from django.db.models import Q

from accounts import seals

BATCH_SIZE = 500


def seal_hashes(apps: Any, schema_editor: Any) -> None:
    keys = apps.get_model("accounts", "ApiKey").objects
    for pk in list(keys.filter(locked_seal="").values_list("pk", flat=True)):
        key, seal = keys.get(pk=pk), seals.new_seal()
        sessions, episodes, reports = (
            apps.get_model("counselling", name).objects.filter(key=key)
            for name in ("Session", "Episode", "OutcomeReport")
        )
        sessions.update(body_hash="")
        for column, field in (("request_id_hash", "request_id"), ("problem_hash", "run_id")):
            not_stored = Q(transcript=None) | Q(**{f"transcript__request__{field}__icontains": "[REDACTED:"})
            _seal(sessions.filter(not_stored), column, seal)
        _seal(episodes.filter(given_id=""), "id_hash", seal)
        _seal(reports, "request_id_hash", seal)
        key.locked_seal, key.key_hash = seals.turn(seal, key.key_hash), seals.digest(key.key_hash)
        key.save(update_fields=["locked_seal", "key_hash"])


def _seal(rows: Any, column: str, seal: str) -> None:
    hashes = list(rows.exclude(**{column: None}).values_list("pk", column))
    for start in range(0, len(hashes), BATCH_SIZE):
        batch = hashes[start : start + BATCH_SIZE]
        sealed = [rows.model(pk=pk, **{column: seals.sealed(seal, plain)}) for pk, plain in batch]
        rows.model.objects.bulk_update(sealed, [column])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_seals_and_former_keys"), ("counselling", "0004_truer_receipts")]
    operations = [migrations.RunPython(seal_hashes, migrations.RunPython.noop)]
