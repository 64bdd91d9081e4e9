"""The host's permission rules, or its sandbox, stand in the way."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, found, saying
from agenttherapy_client.reading.lines import mentions
from agenttherapy_client.reading.step import REFUSED
from agenttherapy_client.reading.trace import Trace

_ABOVE_FILE_MODES = ("operation not permitted", "eperm:", "read-only file system", "erofs:")


def find(run: Run) -> Finding | None:
    failures = run.obstacle
    if len(failures) < 2:
        return None
    last, where = failures[-1], run.cite(failures)
    if last.ending == REFUSED:
        says = f"The host's permission rules refused {where} before anything ran{saying(last)}."
        move = f"Rewording will not change that. Ask your user to allow {call_of(last)}, or to run it themselves."
        return found("refused", says, move, failures)
    if _is_a_sandbox(last) and mentions(
        last.detail, (*_ABOVE_FILE_MODES, "denied", "blocked", "not allowed", "permission")
    ):
        says = f"{where} were blocked{saying(last)}. That is a sandbox or a protected mount, not a file's mode."
        move = f"Stop working round it. Ask your user to approve {call_of(last)} outside it, or to run it."
        return found("sandbox", says, move, failures)
    return None


def _is_a_sandbox(trace: Trace) -> bool:
    """Changing another user's file or process is also "not permitted", and Windows says so of a file in use."""
    is_about_ownership = mentions(trace.detail, ("chown", "chmod", "chgrp", "kill", "ownership", "permissions", ":\\"))
    is_named = bool(re.search(r"(?i)(?<![\w/.-])(?:sandbox|seatbelt|landlock|bwrap)(?![\w/.-]*[/.]\w)", trace.detail))
    return is_named or (mentions(trace.detail, _ABOVE_FILE_MODES) and not is_about_ownership)
