"""Tries every kind of finding on a run."""

from agenttherapy_client.findings.across_steps import (
    going_round,
    misplaced_name,
    own_change,
    own_module,
    resent_edit,
    same_obstacle,
    source_build,
    unmoved_result,
)
from agenttherapy_client.findings.call import malformed, missing_argument, refused_edit, unknown_tool, worked_before
from agenttherapy_client.findings.environment import broken_shell, crashed_tool, ended_job, refusal, time_out
from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run

# The one that tells the agent most comes first. The last only says what repeats.
FINDERS = (
    *(ended_job.find, malformed.find, broken_shell.find, refusal.find, time_out.find, crashed_tool.find),
    *(
        worked_before.find,
        missing_argument.find,
        misplaced_name.find,
        refused_edit.find,
        own_module.find,
        source_build.find,
    ),
    *(resent_edit.find, own_change.find, unmoved_result.find, unknown_tool.find, going_round.find, same_obstacle.find),
)


def findings_in(run: Run) -> list[Finding]:
    return [finding for find in FINDERS if (finding := find(run))] if run.traces else []
