"""One pinned install after another ends in building the same package from source."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, code, found, listed

_BUILT = r"(?:Failed building wheel for|Could not build wheels for|Failed to build) ([A-Za-z][\w.-]{1,60}\w)"


def find(run: Run) -> Finding | None:
    built = re.search(_BUILT, run.obstacle[-1].detail) if len(run.obstacle) > 2 else None
    if not built or built[1] == "installable" or any("--only-binary" in trace.action for trace in run.traces):
        return None
    pins = list(dict.fromkeys(pin for trace in run.obstacle for pin in re.findall(r"[\w.-]+==[\w.]+", trace.action)))
    under = f", under {listed(map(code, pins[-3:]))}" if pins else ""
    says = (
        f"{run.cite(run.obstacle)} all failed building `{built[1]}` from source{under}. pip builds it only because "
        "that release has no wheel for this Python."
    )
    loosen = (
        f"give {code(pins[-1].partition('=')[0])} a range of versions" if pins else "loosen the pin that demands it"
    )
    move = f"Add `--only-binary={built[1]}` and {loosen}, so that pip picks a later release that has a wheel."
    return found("source_build", says, move, run.obstacle)
