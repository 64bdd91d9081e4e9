"""Each key has a seal: a random secret that only its holder's requests can open.

The SHA-256 digest of the key locks the seal and is never stored. The key is looked up by the digest of that digest.
So whoever has the database and the secret key still cannot test a guess against a hash that was made with the seal.
"""

import hashlib
import hmac
import secrets


def new_seal() -> str:
    return secrets.token_hex(32)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def turn(seal: str, key_digest: str) -> str:
    """Locks an open seal, or opens a locked one. A digest locks one seal only, so it serves as a one-time pad."""
    return f"{int(seal, 16) ^ int(key_digest, 16):064x}"


def sealed(seal: str, plain_hash: str) -> str:
    return hmac.new(bytes.fromhex(seal), plain_hash.encode(), "sha256").hexdigest()[:32]
