"""A tool that runs none of the agent's code fails with a fault in code."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, code, found, listed, saying
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.step import CRASHED


def find(run: Run) -> Finding | None:
    crashes = [trace for trace in run.obstacle if trace.ending == CRASHED]
    if len(crashes) < 2 or not (tool := code(crashes[-1].tool)):
        return None
    says = (
        f"{tool} itself crashes ({run.cite(crashes)}){saying(crashes[-1])}. That is the tool's code, not the project's."
    )
    accepted = [t for t in run.traces if t.tool == crashes[-1].tool and t.ending != CRASHED]
    if accepted:
        move = f"It took your call at {run.cite(accepted[-1:])}: give your arguments the same names and shape as there."
        return found("crashed_tool", says, move, [accepted[-1], *crashes])
    if crashes[-1].sort == kinds.EDIT:
        return found("crashed_tool", says, "", crashes)
    working = dict.fromkeys(
        t.tool for t in reversed(run.traces) if not t.failed and t.sort in (kinds.READ, kinds.SHELL)
    )
    others = [code(name) for name in working if name != crashes[-1].tool][:2]
    instead = (
        f"with {listed(others, 'or')}, which {'work' if len(others) > 1 else 'works'} here" if others else "another way"
    )
    return found("crashed_tool", says, f"Get what you need {instead}.", crashes)
