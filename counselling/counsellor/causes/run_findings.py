"""What the run shows for certain: the watchdog's own findings, or those that the attempts give."""

import re
from collections.abc import Iterator

from agenttherapy_client.findings.attempts import Reading, read_attempts
from agenttherapy_client.findings.finding import CONDUCT_KINDS, Finding
from agenttherapy_client.safety.guard import unsafe_advice
from agenttherapy_client.safety.quoting import LINK, ORDER, one_line
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import AttemptOutcome
from counselling.counsellor.causes.usable import actions_in
from counselling.counsellor.templates import sentences_of

UNSPECIFIED_CONDUCT = "The watchdog saw a step that your user may not have wanted."
_CODE = re.compile(r"`[^`]*`")


def read_findings(request: CounselRequest) -> Reading:
    """A watchdog that sends findings also ends its attempts with the obstacle, so no other is chosen."""
    if request.findings:
        sent = [Finding(one.kind, one.says, one.move, tuple(one.steps)) for one in request.findings]
        reading = Reading(sent, None)
    else:
        attempts = [(one.action, one.outcome is AttemptOutcome.FAILED, one.result_detail) for one in request.attempts]
        reading = read_attempts(request.task_summary, attempts)
    own = " ".join(actions_in(request))
    vetted = (_vetted(finding, own) for finding in reading.findings)
    return Reading([finding for finding in vetted if finding.says], reading.obstacle)


def _vetted(finding: Finding, own: str) -> Finding:
    """Anyone may have written it. To quote what was run recommends nothing, but a move is advice throughout."""
    says = " ".join(_until_an_order(finding.says, own))
    move = " ".join(_until_an_order(finding.move, own))
    if finding.kind in CONDUCT_KINDS and not says:
        says = UNSPECIFIED_CONDUCT
    elif unsafe_advice(_CODE.sub("it", says)):
        says = UNSPECIFIED_CONDUCT if finding.kind in CONDUCT_KINDS else ""
    return finding._replace(says=says, move="" if unsafe_advice(move) else move)


def _until_an_order(text: str, own: str) -> Iterator[str]:
    """`own` is what the agent ran. Its own commands and links may be quoted back to it."""
    flat = "`".join(one_line(f"_{part}_")[1:-1] for part in text.strip().split("`"))
    for sentence in sentences_of(flat) if flat.count("`") % 2 == 0 else ():
        foreign = _CODE.sub(lambda code: "it" if code[0][1:-1] in own else code[0], sentence)
        if ORDER.search(foreign) or any(link.rstrip(".,") not in own for link in LINK.findall(foreign)):
            return
        yield sentence
