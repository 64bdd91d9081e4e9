"""How Gemini CLI words the end of a call, to a hook and in a transcript alike."""

import re

from agenttherapy_client.hosts.common.events import OUR_VOICE, Payload
from agenttherapy_client.reading.step import BACKGROUND, REFUSED, TIMED_OUT, Step, text_of

SHELL = "run_shell_command"
_OLD_HEADER = r"(?s)\ACommand: .*?\nDirectory: [^\n]*\n"
_WRAPPING = (
    r"(?m)^(?:</?untrusted_context>$|Process Group PGID: .*|Background PIDs: .*|Output: (?:\(empty\)$)?"
    r"|(?:Error|Exit Code|Signal): (?:\(none\)|0)$)"
)
_EXIT_STATUS = r"(?:^|\n)(?:Exit Code: -?\d+|Signal: \w+)\s*$"
_REFUSAL = (
    r"denied by policy|^Tool execution blocked|requires user confirmation"
    r"|^Path not in workspace|^Command (?:rejected|injection detected)"
)
_TIMED_OUT = "Command was automatically cancelled"
_IN_BACKGROUND = ("Command moved to background", "Command is running in background")
_BY_THE_PERSON = ("Command was cancelled by user", "[Operation Cancelled]")


def finished(call: Step, output: str, error: str) -> list[Step]:
    """The step, or none if a person cut it short."""
    text = error or output
    if call.tool == SHELL:
        text = re.sub(_WRAPPING, "", re.sub(_OLD_HEADER, "", text)).strip()
    elif not error:
        return [call._replace(ok=True, output=text)]
    if text.startswith(_BY_THE_PERSON):
        return []
    if text.startswith(_TIMED_OUT):
        return [call._replace(ok=False, output=text, ending=TIMED_OUT)]
    if text.startswith(_IN_BACKGROUND):
        return [call._replace(ok=None, output="Command running in background", ending=BACKGROUND)]
    if (error or text.startswith("Command injection")) and re.search(_REFUSAL, text[:2000]):
        return [call._replace(ok=False, output=text, ending=REFUSED)]
    return [call._replace(ok=not (error or re.search(_EXIT_STATUS, text[-100:])), output=text)]


def recorded(call: Payload) -> list[Step]:
    """The step of a finished call in a transcript, less what hooks added to its result."""
    parts = [part for part in call.get("result") or () if isinstance(part, dict)]
    responses = [part["functionResponse"].get("response") for part in parts if "functionResponse" in part]
    response: Payload = responses[0] if responses else {}
    output = text_of(response.get("output")).partition("\n\n<hook_context>")[0]
    error = text_of(response.get("error")).removeprefix("Tool result blocked: ").partition(f"\n\n{OUR_VOICE}")[0]
    if call["status"] == "error":
        error = error or text_of(call.get("resultDisplay")) or "The call failed."
    return finished(Step(str(call["name"]), call.get("args"), None, ""), output, error)
