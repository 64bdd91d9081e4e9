"""One secret key for all that share a database. With two, a retry on another machine would make a second session."""

import hashlib

from django.conf import settings
from django.core.management import CommandError
from django.db import transaction

from accounts.models import Installation
from agenttherapy.config.environment import KEY_FILE, PREFIX, new_secret_key, write_private_file


@transaction.atomic
def settle(*, replace: bool) -> None:
    """A generated key is shared through the database. Of one that the operator set, only a hash is kept there."""
    if replace:
        Installation.objects.all().delete()
        _use_unless_set(new_secret_key())
    generated = "" if settings.SECRET_KEY_IS_SET else settings.SECRET_KEY
    agreed, _ = Installation.objects.get_or_create(
        defaults={"secret_key_hash": _own_hash(), "generated_secret_key": generated}
    )
    _use_unless_set(agreed.generated_secret_key)
    if agreed.secret_key_hash != _own_hash():
        fix = "Unset {}SECRET_KEY" if agreed.generated_secret_key else "Set {}SECRET_KEY to that key on every machine"
        raise CommandError(
            f"This database is in use with another secret key. {fix.format(PREFIX)}, "
            "or stop them all and run `serve --new-secret-key` once."
        )


def _use_unless_set(key: str) -> None:
    if key and not settings.SECRET_KEY_IS_SET:
        write_private_file(settings.DATA_DIR / KEY_FILE, key)
        settings.SECRET_KEY = key


def _own_hash() -> str:
    return hashlib.sha256(settings.SECRET_KEY.encode()).hexdigest()
