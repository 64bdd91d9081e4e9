"""The program that keeps failing has worked in this run, when it was called with more."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, code, found, saying
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.syntax import simple_commands
from agenttherapy_client.reading.trace import Trace


def find(run: Run) -> Finding | None:
    if len(run.obstacle) < 2 or (last := run.obstacle[-1]).sort != kinds.SHELL or last.ending or last.failures:
        return None
    commands = simple_commands(last.action)
    if len(commands) != 1 or commands[0].arguments or not (program := commands[0].program):
        return None
    worked = [trace for trace in run.traces if not trace.failed and not trace.unproven and _runs(trace, program)]
    if not worked or "..." in worked[-1].action or not (form := code(worked[-1].action)) or len(form) > 200:
        return None
    says = f"{run.cite(run.obstacle)} ran {call_of(last)} alone and failed{saying(last)}."
    says += f" It worked at {run.cite(worked[-1:])}."
    return found("worked_before", says, f"Call it as you did there: {form}.", [worked[-1], *run.obstacle])


def _runs(trace: Trace, program: str) -> bool:
    """With arguments, or from another folder."""
    commands = simple_commands(trace.action) if trace.sort == kinds.SHELL else []
    moves = any(each.program == "cd" for each in commands)
    return any(each.program == program and (each.arguments or moves) for each in commands)
