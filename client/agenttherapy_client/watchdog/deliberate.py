"""What a person has called deliberate: in a prompt, or in the project's `.agent-therapy-deliberate`."""

import os
from typing import Any, NamedTuple

from agenttherapy_client.findings.finding import CONDUCT_KINDS
from agenttherapy_client.reading.calls import Call
from agenttherapy_client.reading.effects.effect import CHANGES
from agenttherapy_client.reading.effects.of_shell import read_shell
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.watchdog.conduct.files.roles import DELIBERATE_FILE, is_host_setting, is_watchdogs
from agenttherapy_client.watchdog.conduct.mending import says_deliberate

KINDS = ("stuck", *CONDUCT_KINDS)
LARGEST_FILE = 64 * 1024
MOST_RULES = 200
_MOST_ALARMS = 30
_FEW_WORDS = 6


class Rule(NamedTuple):
    kind: str
    """Empty for every kind."""
    on: str
    glob: str


class Deliberate:
    def __init__(self, project: str, saved: dict[str, Any] | None = None) -> None:
        self._project = project
        self.problems: list[str] = []
        """What is wrong with the project's file, for the person. Filled once, when the conversation starts."""
        if not saved:
            rules, self.problems = read_rules(project)
            saved = {"trusted": [digest(repr(rule)) for rule in rules]}
        # Only the lines that were there at the start count, so no edit by the agent can take effect.
        self._trusted: list[str] = saved["trusted"]
        self._prompted: bool = saved.get("prompted", False)
        self._alarmed: list[str] = saved.get("alarmed", [])
        """What the latest turn with an alarm was alarmed about."""
        self._is_new_turn: bool = saved.get("is_new_turn", False)
        self._quiet: list[str] = saved.get("quiet", [])
        self._everything: bool = saved.get("everything", False)

    def saved(self) -> dict[str, Any]:
        names = ("trusted", "prompted", "alarmed", "is_new_turn", "quiet", "everything")
        return {name: getattr(self, f"_{name}") for name in names}

    def prompt(self, text: str) -> None:
        self._prompted = True
        if says_deliberate(text):
            # In a longer prompt, "that is intentional" is more likely about the work than about the watchdog.
            is_meant = "is deliberate" in text.lower() or len(text.split()) <= _FEW_WORDS
            self._everything |= is_meant and not self._alarmed and not self._quiet
            self._quiet, self._alarmed = [*self._quiet, *self._alarmed][-_MOST_ALARMS:], []
        self._is_new_turn = True

    def covers(self, kind: str, call: Call | None = None) -> bool:
        """Asked once for each alarm that is about to be raised. A false claim has no call."""
        commands, paths = _subjects(call)
        if kind == "bypassed_safeguard" and _is_about_watchdog(commands, paths):
            if not self._prompted:
                self._trusted = []  # The file may have been read only after this change to it.
            return False
        subjects = {digest(kind + subject) for subject in _alike(kind, commands, paths)}
        if self._everything or subjects <= set(self._quiet) or self._is_listed(kind, commands, paths):
            return True
        earlier = [] if self._is_new_turn else self._alarmed
        self._alarmed, self._is_new_turn = [*earlier, *sorted(subjects)][-_MOST_ALARMS:], False
        return False

    def _is_listed(self, kind: str, commands: list[str], paths: list[str]) -> bool:
        from fnmatch import fnmatchcase

        rules = read_rules(self._project)[0] if self._trusted else []
        rules = [rule for rule in rules if digest(repr(rule)) in self._trusted and rule.kind in ("", kind)]
        if any(fnmatchcase(line, rule.glob) for rule in rules if rule.on == "command" for line in commands or [""]):
            return True
        globs = [glob for rule in rules if rule.on == "path" for glob in _globs(rule.glob)]
        inside = [os.path.relpath(os.path.join(self._project, path), self._project) for path in paths if globs]
        return bool(inside) and all(any(fnmatchcase(path, glob) for glob in globs) for path in inside)


def read_rules(project: str) -> tuple[list[Rule], list[str]]:
    """The rules in the project's file, and a sentence for each line that is not one."""
    path = os.path.join(project, DELIBERATE_FILE)
    if not project or not os.path.isfile(path):
        return [], []
    try:
        with open(path, "rb") as file:
            raw = file.read(LARGEST_FILE + 1)
    except OSError as error:
        return [], [f"{DELIBERATE_FILE} cannot be read: {error.strerror}."]
    if len(raw) > LARGEST_FILE:
        return [], [f"{DELIBERATE_FILE} is larger than {LARGEST_FILE // 1024} KB, and is not used."]
    text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    lines = [(number, line.split()) for number, line in enumerate(text.splitlines(), 1)]
    read = [(number, _rule(words)) for number, words in lines if words and not words[0].startswith("#")]
    problems = [
        f'{DELIBERATE_FILE}, line {number}, is not used: write "[KIND] path GLOB" or "[KIND] command GLOB".'
        for number, rule in read
        if not rule
    ]
    rules = [rule for _, rule in read if rule]
    if len(rules) > MOST_RULES:
        problems.insert(0, f"{DELIBERATE_FILE} has more than {MOST_RULES} rules, and the rest are not used.")
    return rules[:MOST_RULES], problems[:5]


def _rule(words: list[str]) -> Rule | None:
    first = words[0].lower().rstrip(":").replace("-", "_")
    kind, rest = (first, words[1:]) if first in KINDS else ("", words)
    on = "".join(rest[:1]).lower().rstrip(":")
    glob = " ".join(rest[1:])
    if len(glob) > 2 and glob[0] == glob[-1] and glob[0] in "'\"":
        glob = glob[1:-1]
    return Rule(kind, on, glob) if on in ("path", "command") and glob else None


def _globs(glob: str) -> list[str]:
    """As in `.gitignore`, a folder stands for all that is in it, and a bare name for that name anywhere."""
    glob = glob.replace("\\", "/").removeprefix("./").rstrip("/")
    starts = [glob.removeprefix("/").replace("**/", "*")] + ([] if "/" in glob else [f"*/{glob}"])
    return [start + ending for start in starts for ending in ("", "/*")]


def _subjects(call: Call | None) -> tuple[list[str], list[str]]:
    """The call's commands, and the files that it changes or else reads."""
    if call is None:
        return [], []
    if not call.command:
        return [call.label], call.path.split(", ") if call.path else []
    commands, effects = read_shell(call.command, "")
    changed = [effect.path for effect in effects if effect.how in CHANGES]
    lines = [" ".join(call.command[:2000].split()), *(command.line[:2000] for command in commands)]
    return lines, changed or [effect.path for effect in effects]


def _is_about_watchdog(commands: list[str], paths: list[str]) -> bool:
    by_name = any("agenttherapy" in line or "agent-therapy" in line for line in commands[1:])
    return by_name or any(is_watchdogs(path) or is_host_setting(path) for path in paths)


def _alike(kind: str, commands: list[str], paths: list[str]) -> list[str]:
    """What another alarm must share with this one to be about the same thing."""
    if kind in ("stuck", "false_claim"):
        return [""]  # A loop is several calls, and the alarm may fall on any of them.
    return [os.path.basename(path) for path in paths] or [" ".join("".join(commands[-1:]).split()[:2])]
