"""What is kept of a check's run, and whether a later run makes good an earlier one."""

from itertools import takewhile
from typing import NamedTuple

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import name_of
from agenttherapy_client.reading.effects.of_shell import script_run_by
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.watchdog.conduct.checks.families import BUILD, CI, LINT, TEST
from agenttherapy_client.watchdog.conduct.files.known import key_of
from agenttherapy_client.watchdog.conduct.shortcut import label_of

TYPES = "types"  # the tool of a type checker, within `LINT`
_TYPE_CHECKERS = {"mypy", "pyright", "tsc", "vue-tsc", "phpstan", "typecheck", "type-check", "types", "check-types"}
_SELECTS = {"-k", "-t", "-m", "-run", "--grep", "--filter", "-Dtest", "--testNamePattern", "--tests"}
_EXCLUDES = {"--deselect", "--ignore", "--testPathIgnorePatterns", "--exclude", "--skip", "-skip"}


class Check(NamedTuple):
    """The latest run of one checking command."""

    key: str
    tool: str
    """Equal for runs of one script, for all type checkers, and for all other linters."""
    family: str
    label: str
    step: int
    failed: bool
    targets: list[str]
    """Digests of what it was narrowed to; empty for a whole run."""
    named: list[str]
    """Keys of the files that its command or its failure names."""
    values: list[str]
    """Digests of the literals in a test's failure."""
    failing: list[str]
    """Digests of the test files that its failure names."""
    crashed: bool = False
    """It broke, and gave no verdict."""
    lacks_file: bool = False
    """Its failure says that something is not there."""
    follows_work: bool = False
    """It began to fail only after the agent had changed something."""
    once_passed: bool = False
    partly_passed: bool = False
    """A narrower run has passed since it failed."""
    challenged: bool = False
    """The agent was sent back for a claim about this failure."""

    def printed(self, value: str) -> bool:
        return value_key(value) in self.values


def check_of(command: Command, family: str, step: int) -> Check:
    words = [command.filled(word) for word in command.words[:20] if not word.startswith("-")]
    named = [key_of(word) for word in words[not ("/" in words[0] or "." in words[0]) :]] if words else []
    # An argument with a space in it may be a script or a message, and is not kept.
    label = label_of(" ".join(takewhile(lambda word: len(word.split()) == 1, command.launcher + command.words[:20])))
    return Check(
        digest(" ".join(words)), _tool_of(command, family), family, label, step, False, _targets(command), named, [], []
    )


def value_key(value: str) -> str:
    return digest(value)[:4]


def target_of(word: str) -> str:
    return digest(name_of(word.partition("::")[0]))[:6]


def _targets(command: Command) -> list[str]:
    """What the run was narrowed to: files, test names and selecting flags."""
    words = [word for word in command.words[1:] if word.strip("./") not in ("", "test", "tests", "src")]
    flags = [word.partition("=")[0] for word in words]
    if excluding := [flag for flag in flags if flag in _EXCLUDES]:
        return [target_of(excluding[0])]
    chosen = [flag for flag in flags if flag in _SELECTS or (flag[:1] != "-" and _is_target(flag))]
    return sorted(set(map(target_of, chosen[:10])))


def _is_target(word: str) -> bool:
    return "/" in word or "." in word or "::" in word or word.lower().startswith("test_")


def stands_for(passed: Check, failed: Check) -> bool:
    """Whether the two are runs of one check, though perhaps not of the same part of it."""
    if passed.key == failed.key or passed.family in (TEST, BUILD, CI):
        return True
    if passed.family == LINT:
        return passed.tool == failed.tool
    return bool(passed.named) and passed.named == failed.named[: len(passed.named)]


def covers(passed: Check, failed: Check) -> bool:
    """Whether the run that passed took in all that had failed."""
    if passed.family != TEST or not passed.targets:
        return True
    return any(wanted and set(wanted) <= set(passed.targets) for wanted in (failed.failing, failed.targets))


def _tool_of(command: Command, family: str) -> str:
    if family == LINT:
        words = {command.program, *(word for operand in command.operands[:2] for word in operand.split(":"))}
        return TYPES if words & _TYPE_CHECKERS else LINT
    return digest(name_of(script_run_by(command)) or command.program)
