"""The strings in a stored request or answer, whatever fields it has."""

import unicodedata
from collections.abc import Iterator


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)


def fold(text: str) -> str:
    """SQLite ignores case in ASCII only, so both sides of a search are folded here."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())
