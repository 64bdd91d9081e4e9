"""Python cannot import a module that is a folder of the project, since a script's own folder is what it searches."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, code, found


def find(run: Run) -> Finding | None:
    if len(run.obstacle) < 2:
        return None
    last = run.obstacle[-1]
    missing = re.search(r"No module named '(\w+)'", last.detail)
    if not missing or any("PYTHONPATH" in trace.action for trace in run.obstacle):
        return None
    root = _folder_above(missing[1], run)
    if not (root and code(root)):
        return None
    says = (
        f"`{missing[1]}` is a folder of this project, yet {run.cite(run.obstacle)} could not import it: Python "
        "searches the script's own folder, and not the one above that module."
    )
    return found("own_module", says, f"Put {code(f'PYTHONPATH={root}')} before the command.", run.obstacle)


def _folder_above(module: str, run: Run) -> str:
    last = run.obstacle[-1]
    if f"/{module}/" in last.place and last.place[0] == "/":
        return last.place.partition(f"/{module}/")[0]
    script = re.search(r"\bpython[\d.]* (\w[\w.-]*)/[\w./-]*\.py\b", last.action)
    is_beside = script and any({module, script[1]} <= set(trace.names) for trace in run.traces)
    return "." if script and (is_beside or script[1] == module) else ""
