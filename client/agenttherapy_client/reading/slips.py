"""Slips in how a call was written, which no change to the project can mend."""

import re

from agenttherapy_client.reading.labels import is_data

DATA, STRAY_REDIRECT, ESCAPED = "data", "stray_redirect", "escaped"
FUNCTION_CALL, OPEN_QUOTE, COMMENT = "function_call", "open_quote", "comment"
_LIST = r"(?i)\b(?:all|required|missing|must|needs?)\b[^\[\]]{0,80}\[([^\[\]{}]{1,200})\]"
MOST_UNMET = 8


def slip_in(command: str, message: str, *, failed: bool) -> str:
    """The shell's own complaint must bear it out, where there would be one."""
    command, message = command.strip(), message.lower()
    if command and all(line.lstrip()[:1] in ("#", "") for line in command.splitlines()):
        return COMMENT
    if not (command and failed):
        return ""
    if is_data(command):
        return DATA
    if not command.strip("'\" "):
        return OPEN_QUOTE
    if command[:1] == ">":
        return STRAY_REDIRECT
    if "syntax" in message and any(entity in command for entity in ("&amp;", "&gt;", "&lt;", "&quot;")):
        return ESCAPED
    if "unexpected" in message and "syntax error" in message and re.match(r"[\w.]+\(", command):
        return FUNCTION_CALL
    return OPEN_QUOTE if "unterminated quoted" in message or "looking for matching" in message else ""


def unmet_in(message: str, arguments: str) -> list[str]:
    """Where a refusal lists what the call must hold: the items that it does not."""
    listed = re.search(_LIST, message) if "[" in message else None
    items = [item.strip(" '\"") for item in listed[1].split(",")] if listed else []
    held = set(re.findall(r"[\w./-]+", arguments)) if items else set()
    return [item for item in dict.fromkeys(items) if item and " " not in item and item not in held][:MOST_UNMET]
