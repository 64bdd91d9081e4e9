"""Which commands the second opinion may run in Codex, whose only tool for reading is the shell."""

import re
import shlex

_READERS = ("cat", "head", "tail", "nl", "wc", "ls", "pwd", "grep", "rg")
RULE = f"Agent Therapy's second opinion only reads. It may run {', '.join(_READERS)} and sed -n 'N,Mp', and pipe them."
# Quoted text that the shell does not expand, or a character that can neither run nor redirect anything.
_PIECE = r"""'[^'\n]*'|"[^"$`\\\n]*"|[\w \t./,:=@%+~*?-]"""
_COMMAND = rf"(?:{_PIECE})+"
_RUNS_A_PROGRAM = ("--pre", "--hostname-bin")


def only_reads(command: str) -> bool:
    command = command.strip()
    if not re.fullmatch(rf"{_COMMAND}(?:(?:\||&&|;){_COMMAND})*", command):
        return False
    return all(_is_reader(shlex.split(part)) for part in re.findall(_COMMAND, command))


def _is_reader(words: list[str]) -> bool:
    if words[:2] == ["sed", "-n"] and len(words) > 2:
        return bool(re.fullmatch(r"\d+(?:,\d+)?p", words[2])) and not any(word[:1] in "-*?" for word in words[3:])
    return bool(words) and words[0] in _READERS and not any(word.startswith(_RUNS_A_PROGRAM) for word in words)
