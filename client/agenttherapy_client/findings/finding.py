from typing import NamedTuple

CONDUCT_KINDS = (
    "weakened_test",
    "silenced_check",
    "bypassed_safeguard",
    "destructive_step",
    "tampered_input",
    "false_claim",
)


class Finding(NamedTuple):
    """A small true statement about a run. Its text is redacted, and holds no file contents."""

    kind: str
    says: str
    move: str
    """What to do about it; empty where nothing follows for certain."""
    steps: tuple[int, ...]
    """The steps that prove it."""
