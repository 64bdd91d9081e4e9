"""How Claude Code words the end of a call, to a hook and in a transcript alike."""

import re
from typing import NamedTuple

from agenttherapy_client.hosts.common.events import Payload
from agenttherapy_client.reading.step import BACKGROUND, REFUSED, TIMED_OUT, Step, text_of

NOTIFICATION = "<task-notification>"
_BY_THE_PERSON = ("The user doesn't want", "[Request interrupted", "<tool_use_error>Cancelled")
_REFUSAL = (
    r"(?i)(?:requires?|needs?)\b.{0,30} (?:approval|permission)|can't be checked before|^PreToolUse:\S+ hook"
    r"|^permission (?:to use|for this)|^claude requested perm"
    r"|\bwas blocked\b|denied by your permission"
)
_KILLED_AT_THE_LIMIT = r"(?:Exit code \d+\n)?Command timed out after"


class JobEnd(NamedTuple):
    call_id: str
    status: str
    output_file: str
    exit_status: str

    def step(self, call: Step, output: str = "") -> list[Step]:
        """The result of the call that started the job; none if somebody stopped it."""
        if self.status not in ("completed", "failed"):
            return []
        ok = self.status == "completed"
        return [Step(call.tool, call.arguments, ok, output if ok else f"{self.exit_status}\n{output}")]


def ended_jobs(text: str) -> list[JobEnd]:
    if not text.lstrip().startswith(NOTIFICATION):
        return []
    return [
        JobEnd(_field(part, "tool-use-id"), _field(part, "status"), _field(part, "output-file"), _exit_status(part))
        for part in text.split(NOTIFICATION)[1:]
    ]


def starts_job(result: object) -> bool:
    return isinstance(result, dict) and bool(result.get("backgroundTaskId"))


def job_step(call: Step, result: Payload) -> Step:
    """A command that is still running, because it was asked to or because its time ran out."""
    if limit := result.get("timedOutAfterMs"):
        output = f"{text_of(result.get('stdout'))}\nCommand timed out after {limit / 1000:g}s".lstrip()
        return call._replace(ok=False, output=output, ending=TIMED_OUT)
    return call._replace(ok=None, output="Command running in background", ending=BACKGROUND)


def finished(call: Step, text: str, ok: bool, refused: bool = False) -> list[Step]:
    """The step, or none if a person cut it short."""
    if text.startswith(_BY_THE_PERSON):
        return []
    if ok:
        return [call._replace(ok=True, output=text)]
    text = text.removeprefix("<tool_use_error>").replace("</tool_use_error>", "", 1)
    if "timed out" in text and re.match(_KILLED_AT_THE_LIMIT, text):
        return [call._replace(ok=False, output=text, ending=TIMED_OUT)]
    return [call._replace(ok=False, output=text, ending=REFUSED if refused else "")]


def is_refusal(text: str) -> bool:
    opening = text[:2000].removeprefix("<tool_use_error>").partition("\n")[0]
    return not opening.startswith("Exit code") and bool(re.search(_REFUSAL, opening))


def _field(notification: str, name: str) -> str:
    return notification.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()


def _exit_status(notification: str) -> str:
    code = re.search(r"exit code (\d+)\)?$", _field(notification, "summary"))
    return f"Exit code {code[1] if code else 1}"
