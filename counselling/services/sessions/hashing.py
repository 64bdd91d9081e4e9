"""Hashes let the service compare text that it does not store. None may confirm a guess at a redacted value."""

from django.utils.crypto import salted_hmac

from accounts import seals
from accounts.models import ApiKey
from agenttherapy_client.redaction import redact


def keyed_hash(purpose: str, *parts: object) -> str:
    """For redacted text only: the secret key may lie in the same backup."""
    return salted_hmac(f"counselling.{purpose}", "\0".join(map(str, parts)), algorithm="sha256").hexdigest()[:32]


def sealed_hash(key: ApiKey, purpose: str, *parts: object) -> str:
    """For what is not redacted. Only a request that carries the key can make it."""
    assert key.seal  # the row came from `keys.authenticate`
    return seals.sealed(key.seal, keyed_hash(purpose, *parts))


def hash_with_id(key: ApiKey, given_id: str | None, purpose: str, *parts: object) -> str:
    """The parts hold a caller's id as it was sent, since two ids that are redacted alike are still two.

    One that is stored as it is needs no seal, and so is still known after an operator has replaced the key.
    """
    if key.stateless or (given_id and redact(given_id) != given_id):
        return sealed_hash(key, purpose, *parts)
    return keyed_hash(purpose, *parts)
