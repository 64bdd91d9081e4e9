"""Replaces secrets and personal numbers in free text with `[REDACTED:<kind>]`.

A hook imports this on every tool call, so patterns stay strings until a cheap literal check calls for them. Every
pattern is bounded or anchored, which keeps the time linear.
"""

import re

from . import formats, named, personal, positional, randomness, vendors
from .scanning import MASK, Span, Text

__all__ = ["redact"]

_MARKER = r"\[REDACTED:[a-z_-]{1,24}\]"
# Where two finders agree on a span, the earlier one names its kind.
_FINDERS = (personal.find, vendors.find, formats.find, positional.find, named.find, randomness.find)
_MAX_PASSES = 6


def redact(text: str) -> str:
    """Return `text` without its secrets. Redacting the result again changes nothing."""
    # A marker changes what its neighbours look like, so read again until nothing is found.
    for _ in range(_MAX_PASSES):
        redacted = _redact_once(text)
        if redacted == text:
            return text
        text = redacted
    # Only text built to give up one secret per pass gets here; reading on would take quadratic time.
    return "[REDACTED:text]"


def _redact_once(text: str) -> str:
    masked = re.sub(_MARKER, lambda marker: MASK * len(marker[0]), text) if "[REDACTED:" in text else text
    view = Text(masked)
    spans = [span for find in _FINDERS for span in find(view)]
    pieces, position = [], 0
    for start, end, kind in _merged(spans):
        if masked[start:end].strip(MASK):
            pieces += [text[position:start], f"[REDACTED:{kind}]"]
            position = end
    return "".join(pieces) + text[position:]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        if merged and start <= merged[-1][1]:
            first, last, kind = merged[-1]
            merged[-1] = (first, max(last, end), kind)
        else:
            merged.append((start, end, kind))
    return merged
