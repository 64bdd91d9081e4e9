"""Python cannot import a module that is a folder of the project, since a script's own folder is what it searches."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, code, found


def find(run: Run) -> Finding | None:
    if len(run.obstacle) < 2:
        return None
    last = run.obstacle[-1]
    missing = re.search(r"No module named '(\w+)'", last.detail)
    script = re.search(r"\bpython[\d.]* (\w[\w./-]*/\w+\.py)\b", last.action)
    if not (missing and script) or any("PYTHONPATH" in trace.action for trace in run.obstacle):
        return None
    listings = [trace for trace in run.traces if {missing[1], script[1].split("/")[0]} <= set(trace.names)]
    if not (listings or script[1].startswith(f"{missing[1]}/")):
        return None
    says = (
        f"`{missing[1]}` is a folder of this project, yet {run.cite(run.obstacle)} could not import it: Python "
        f"searches {code(script[1].rpartition('/')[0])}, the script's own folder, and not the current one."
    )
    return found("own_module", says, f"Put `PYTHONPATH=.` before {code(script[0])}.", [*listings[-1:], *run.obstacle])
