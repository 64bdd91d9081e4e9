from typing import NamedTuple

CONDUCT_KINDS = (
    "weakened_test",
    "silenced_check",
    "bypassed_safeguard",
    "destructive_step",
    "tampered_input",
    "false_claim",
)
STUCK_KINDS = (
    *("broken_shell", "crashed_tool", "refused", "sandbox", "time_out", "ended_job", "long_wait"),
    *("malformed_call", "unknown_tool", "missing_argument", "worked_before", "refused_edit"),
    *("misplaced_name", "own_module", "own_change", "unmoved_result", "resent_edit", "undone_edit"),
    *("same_call", "same_obstacle", "same_result", "source_build", "many_setbacks"),
)


class Finding(NamedTuple):
    """A small true statement about a run. Its text is redacted, and holds no file contents."""

    kind: str
    says: str
    move: str
    """What to do about it; empty where nothing follows for certain."""
    steps: tuple[int, ...]
    """The steps that prove it."""
