"""What a shell command is for, as far as its words show."""

import re

from agenttherapy_client.reading.complaints import is_obstacle, is_plain_complaint
from agenttherapy_client.reading.effects.effect import APPENDED, EDITED, WRITTEN
from agenttherapy_client.reading.effects.of_shell import read_shell
from agenttherapy_client.reading.lines import mentions
from agenttherapy_client.reading.syntax import simple_commands

_SLEEP = r"\b(?:sleep|Start-Sleep(?: -\w+)?)[ (]+(\d+(?:\.\d+)?)([smh]?)\b\)? ?(?:&&|;)?"
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}
# Endings that change how much of the result is seen, and not what is run.
_TRIMMINGS = r" ?2>&1| ?\| ?(?:tail|head)(?: -n)?(?: -?\d+)?(?= ?(?:$|[;&|]))| ?\|\| ?true$| ?; ?echo [^;&|]*\$\?\S*$"
_STATUS_HIDDEN = r"\| *(?:tail|head|tee|true|cat)\b[^;&]*$|; *echo [^;&]*\$\?\S*$"
_PRINTS_FILE = (
    r"(?:^|[;&(\n]) *(?:sudo )?(?:cat(?! *[<>])|head|tail|sed(?! -\w*i)|e?grep|rg|nl|awk|jq|diff|git (?:diff|show)) "
)
_PRINTERS = ("cat", "head", "tail", "sed", "grep", "rg ", "nl ", "awk", "jq", "diff", "show")
_RESTORES = r"git (?:restore |apply (?:-R|--reverse) |checkout (?:-- |\S*\.\w*(?:\s|$)))"
_ENDING = 300
_TIME_LIMIT = r"\bg?timeout(?: -\S+)* \d+[smh]? "
_PROBES = {"grep", "egrep", "rg", "ag", "pgrep", "which", "command", "type", "test", "[", "[[", "lsof", "find"}
_COMPARISONS = {"diff", "cmp"}
_READERS = _PROBES | _COMPARISONS | {"cat", "head", "tail", "ls", "sed", "awk", "wc", "pwd", "tree", "nl", "ps", "jq"}
_READERS |= {"echo", "sort", "stat", "git log", "git diff", "git show", "git status", "git grep", "git branch"}
_LISTERS = {"ls", "find", "fd", "tree", "git ls-files", "dir"}
_TRIMMERS = {"head", "tail", "sort", "grep", "pwd"}


def without_preamble(command: str) -> str:
    """The command without the comments that a model puts above it."""
    return re.sub(r"\A(?:\s*#.*\n)+", "", command) if command.lstrip().startswith("#") else command


def essence(command: str) -> str:
    """The command without pauses, time limits and trimmings: two commands with one essence do the same thing."""
    command = " ".join(command.split())
    if "timeout" in command:
        command = re.sub(_TIME_LIMIT, "", command)
    if any(sign in command for sign in "|;>"):
        command = re.sub(_TRIMMINGS, "", command)
    return (re.sub(_SLEEP, "", command) if seconds_slept(command) else command).strip(" ;&!")


def seconds_slept(command: str) -> float:
    pauses = re.findall(_SLEEP, command) if "sleep" in command.lower() else []
    return sum(float(amount) * _UNITS[unit] for amount, unit in pauses)


def only_reads(command: str) -> bool:
    return set(_programs(command)) <= _READERS and not writes(command)


def writes(command: str) -> bool:
    return bool(_written(command)) or " -delete" in command or " -exec" in command


def prints_files(command: str) -> bool:
    return mentions(command, _PRINTERS) and bool(re.search(_PRINTS_FILE, command))


def sets_work_aside(command: str) -> bool:
    """Whether it stashes the agent's changes, so that what runs next shows how things stood without them."""
    return "git stash" in command and bool(re.search(r"git stash(?! +(?:pop|apply|list|show|drop|clear))", command))


def bisects(command: str) -> bool:
    """Whether it moves to another commit to be tested, where the same failure is an answer and no repeat."""
    return "git bisect" in command and bool(re.search(r"git bisect (?:start|good|bad|old|new|skip)", command))


def answers_no(command: str, lines: list[str]) -> bool:
    """Whether a non-zero exit is this command's way of saying "no match" or "they differ"."""
    last = "".join(_programs(command)[-1:]).removeprefix("git ")
    if last in _COMPARISONS:
        return not any(line.startswith((f"{last}:", "fatal:")) for line in lines)
    if last not in _PROBES:
        return False
    # The host, or what came before the search as in `cat a && grep x b`, may have printed something.
    complains = any(line.startswith(f"{last}:") or is_plain_complaint(line) or is_obstacle(line) for line in lines[-3:])
    return not lines or (only_reads(command) and not complains)


def hides_status(command: str) -> bool:
    """Whether the exit status is that of a filter or an echo, and not of the program that did the work."""
    programs = _programs(command)
    return len(programs) > 1 and not set(programs) <= _READERS and bool(re.search(_STATUS_HIDDEN, command[-_ENDING:]))


def restores_files(command: str) -> bool:
    return "git " in command and bool(re.search(_RESTORES, command))


def shows_only_the_start(command: str) -> bool:
    return bool(re.search(r"\| *head\b", command))


def written_paths(command: str) -> list[str]:
    """The files that it writes or edits by name. A script that it runs may write any other."""
    return [path for path in _written(command) if "*" not in path]


def lists_names(command: str) -> bool:
    """Whether all that it prints is the names of files."""
    programs = _programs(command)
    return bool(_LISTERS & set(programs)) and set(programs) <= _LISTERS | _TRIMMERS


def _written(command: str) -> list[str]:
    effects = read_shell(command, "")[1]
    return list(dict.fromkeys(effect.path for effect in effects if effect.how in (EDITED, WRITTEN, APPENDED)))


def _programs(command: str) -> list[str]:
    return [
        " ".join(["git", *simple.arguments[:1]]) if simple.program == "git" else simple.program
        for simple in simple_commands(command)
        if simple.program not in ("", "cd", "sleep")
    ]
