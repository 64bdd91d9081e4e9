"""What a run shows for certain. It is pure, and the server uses it too."""

# These account for a failure wholly, so no playbook should speak beside them.
EXPLAINS = frozenset(
    (
        *("broken_shell", "crashed_tool", "refused", "sandbox", "time_out", "ended_job"),
        *("malformed_call", "unknown_tool", "missing_argument", "worked_before", "misplaced_name"),
        *("refused_edit", "own_module", "source_build"),
    )
)
