"""How Copilot CLI's commands end. None has a time limit: one that outlasts its wait runs on, under a shell's id.

That is the normal way of a long build. A command has hung when the agent gives up on it: stops it, or starts it again.
"""

import re
import time

from agenttherapy_client.hosts.common.events import Payload
from agenttherapy_client.hosts.common.hooks import note, without_contents
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.step import BACKGROUND, TIMED_OUT, Step

SHELL, READ, STOP = "bash", "read_bash", "stop_bash"
_ENDED = r"<shellId: (.+) completed with exit code (-?\d+)>"
_OUTLASTED = r"<command with shellId: (.+?) is still running after (\d+) seconds.*>"
_STARTED = r"<command started in (?:detached )?background with shellId: (.+)>"


def steps_of(call: Step, noted: Payload) -> list[Step]:
    """For a call that Copilot CLI counts as a success, as it does any command that ran."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    if call.tool == SHELL:
        return _command(call, digest(str(arguments.get("command"))), noted)
    if call.tool == READ:
        return job_result(call.output, noted) or [call]
    if call.tool == STOP:
        return _given_up(str(arguments.get("shellId")), "stopped", noted) or [call]
    return [call]


def job_result(text: str, noted: Payload) -> list[Step]:
    """The end of a command that was left running, if this text tells of one."""
    output, status = _split(text)
    ended = re.fullmatch(_ENDED, status)
    job = ended and noted.get("jobs", {}).pop(ended[1], None)
    return [_exited(Step(SHELL, {"command": job["label"]}, None, ""), output, ended[2])] if ended and job else []


def _command(call: Step, key: str, noted: Payload) -> list[Step]:
    output, status = _split(call.output)
    if ended := re.fullmatch(_ENDED, status):
        noted.get("jobs", {}).pop(ended[1], None)
        return [_exited(call, output, ended[2])]
    outlasted = re.fullmatch(_OUTLASTED, status)
    running = outlasted or re.fullmatch(_STARTED, status)
    if not running:
        return [call._replace(ok=None)]
    earlier = [shell for shell, job in noted.get("jobs", {}).items() if job["key"] == key]
    steps = [step for shell in earlier for step in _given_up(shell, "started again", noted)]
    since = time.time() - int(outlasted[2]) if outlasted else None
    note(noted, "jobs", running[1], {"key": key, "label": without_contents(call), "awaited_since": since})
    return steps or [call._replace(ok=None, output="Command running in background", ending=BACKGROUND)]


def _given_up(shell: str, how: str, noted: Payload) -> list[Step]:
    """A command that was sent to the background on purpose, such as a server, is meant to be stopped."""
    job = noted.get("jobs", {}).pop(shell, None)
    if not (job and job["awaited_since"]):
        return []
    output, seconds = f"The command was still running when it was {how}.", time.time() - job["awaited_since"]
    return [Step(SHELL, {"command": job["label"]}, False, output, seconds=seconds, ending=TIMED_OUT)]


def _exited(call: Step, output: str, status: str) -> Step:
    return call._replace(ok=status == "0", output=output if status == "0" else f"Exit code {status}\n{output}")


def _split(text: str) -> tuple[str, str]:
    output, _, status = text.rstrip().rpartition("\n")
    return output, status[:1000]
