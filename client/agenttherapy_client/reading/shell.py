"""What a shell command is for, as far as its words show."""

import re

from agenttherapy_client.reading.lines import LONGEST_REDACTED, is_complaint, is_obstacle

_SLEEP = r"\b(?:sleep|Start-Sleep(?: -\w+)?)[ (]+(\d+(?:\.\d+)?)([smh]?)\b\)? ?(?:&&|;)?"
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}
# Endings that change how much of the result is seen, and not what is run.
_TRIMMINGS = r" ?2>&1| ?\| ?(?:tail|head)(?: -n)?(?: -?\d+)?(?= ?(?:$|[;&|]))| ?\|\| ?true$| ?; ?echo [^;&|]*\$\?\S*$"
_WRITES = r"(?<![2&])>(?!&| ?/dev/null)|\bsed -\w*i| -delete| -exec"
_WRITTEN_TEXT = r"\b(echo|printf)\s.*(?=\s?(?<![\d>])>>?\s*[^\s&]|\|\s*(?:sudo )?tee\b)|(<<<).*"
_ANY_TEXT = r"\b(echo|printf)\s.*|(<<<).*"
_EDITS_INLINE = r"\b(?:sed|perl)(?: -\S+)* -(?:\w*i|-in-place)|(?i:write|append)\w*\("
_QUOTED_TEXT = r"""'[^']*'?|"(?:\\.|[^"\\])*"?|(?<= )s/\S*"""
_STATUS_HIDDEN = r"\| *(?:tail|head|tee|true|cat)\b[^;&]*$|; *echo [^;&]*\$\?\S*$"
_PRINTS_FILE = (
    r"(?:^|[;&(\n]) *(?:sudo )?(?:cat(?! *[<>])|head|tail|sed(?! -\w*i)|e?grep|rg|nl|awk|jq|diff|git (?:diff|show)) "
)
_ENDING = 300
_SEPARATORS = str.maketrans("|;&", "\n\n\n")
_PROBES = {"grep", "egrep", "rg", "ag", "pgrep", "which", "command", "type", "test", "[", "[[", "lsof", "find"}
_COMPARISONS = {"diff", "cmp"}
_READERS = _PROBES | _COMPARISONS | {"cat", "head", "tail", "ls", "sed", "awk", "wc", "pwd", "tree", "nl", "ps", "jq"}
_READERS |= {"echo", "sort", "stat", "git log", "git diff", "git show", "git status", "git grep", "git branch"}


def without_preamble(command: str) -> str:
    """The command without the comments that a model puts above it."""
    return re.sub(r"\A(?:\s*#.*\n)+", "", command) if command.lstrip().startswith("#") else command


def essence(command: str) -> str:
    """The command without pauses and trimmings: two commands with one essence do the same thing."""
    command = " ".join(command.split())
    if any(sign in command for sign in "|;>"):
        command = re.sub(_TRIMMINGS, "", command)
    return (re.sub(_SLEEP, "", command) if seconds_slept(command) else command).strip(" ;&!")


def seconds_slept(command: str) -> float:
    pauses = re.findall(_SLEEP, command) if "sleep" in command.lower() else []
    return sum(float(amount) * _UNITS[unit] for amount, unit in pauses)


def only_reads(command: str) -> bool:
    return set(_programs(command)) <= _READERS and not writes(command)


def writes(command: str) -> bool:
    return any(sign in command for sign in (">", "sed", " -delete", " -exec")) and bool(re.search(_WRITES, command))


def prints_files(command: str) -> bool:
    return bool(re.search(_PRINTS_FILE, command))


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
    complains = any(line.startswith(f"{last}:") or is_complaint(line) or is_obstacle(line) for line in lines[-3:])
    return not lines or (only_reads(command) and not complains)


def hides_status(command: str) -> bool:
    """Whether the exit status is that of a filter or an echo, and not of the program that did the work."""
    programs = _programs(command)
    return len(programs) > 1 and not set(programs) <= _READERS and bool(re.search(_STATUS_HIDDEN, command[-_ENDING:]))


def shows_only_the_start(command: str) -> bool:
    return bool(re.search(r"\| *head\b", command))


def without_contents(command: str) -> str:
    """The command without the text that it writes or feeds in."""
    whole = command.replace("\\\n", " ").strip()
    first = whole.partition("\n")[0][:LONGEST_REDACTED]
    runs_on = first != whole
    if any(word in first for word in ("echo", "printf", "<<<")):
        # Where the text runs on, this line cannot show whether it is written to a file, so assume that it is.
        first = re.sub(_ANY_TEXT if runs_on else _WRITTEN_TEXT, r"\1\2 ... ", first)
    if any(word in first.lower() for word in ("sed", "perl", "write", "append")) and re.search(_EDITS_INLINE, first):
        first = re.sub(_QUOTED_TEXT, "...", first)
    return " ".join(first.split()) + (" ..." if runs_on else "")


def _programs(command: str) -> list[str]:
    if any(sign in command for sign in "'\">"):
        command = re.sub(r"'[^']*'|\"[^\"]*\"|\d?>&\d", "", command)
    programs = []
    for part in command.translate(_SEPARATORS).splitlines():
        words = [word for word in part.lstrip("!( ").split() if "=" not in word]
        if words and words[0] not in ("cd", "sleep"):
            programs.append(" ".join(words[:2]) if words[0] == "git" else words[0])
    return programs
