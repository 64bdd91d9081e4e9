"""Tells which commands check the work, and whether they passed.

A check is known by its words, or else by how it fails. Only programs whose names say nothing are listed.
"""

import re
from itertools import takewhile
from typing import NamedTuple

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import name_of, suffix_of
from agenttherapy_client.reading.effects.of_shell import script_run_by
from agenttherapy_client.reading.labels import words_of
from agenttherapy_client.reading.lines import digest, lines_of
from agenttherapy_client.reading.signs import reports_failed_check
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.files.known import key_of
from agenttherapy_client.watchdog.conduct.files.roles import is_checker, is_expected_result, is_test, words_in
from agenttherapy_client.watchdog.conduct.shortcut import label_of

TEST = "test"
LINT = "lint"  # linters, type checkers, formatters and scanners
BUILD = "build"
CHECKER = "checker"  # a script of the project's that judges the work
CI = "ci"
DELIVERY = "delivery"  # a commit, push, merge, release, deployment or migration
JOB = "job"  # any other script; it counts only while it fails
OTHER = "other"  # the latest other command to fail; only a claim is held against it
OF_THE_WORK = (TEST, LINT, BUILD, CHECKER, CI, JOB)

TYPES = "types"  # the tool of a type checker, within `LINT`

COMPARES = ("diff", "cmp")
_TYPE_CHECKERS = {"mypy", "pyright", "tsc", "vue-tsc", "phpstan", "typecheck", "type-check", "types", "check-types"}
_PROGRAMS = {
    TEST: "jest mocha ava phpunit paratest pest tox nox bats prove nose2 cypress nyc behave cucumber karma jasmine "
    "gotestsum busted",
    LINT: "ruff flake8 mypy pyright tsc vue-tsc biome rubocop staticcheck shellcheck cppcheck phpstan bandit semgrep "
    "pre-commit clang-tidy sqlfluff trivy gitleaks phpcs psalm detekt checkstyle spotbugs brakeman standardrb gosec "
    "govulncheck tfsec checkov kubeconform conftest pyre snyk grype",
    BUILD: "gcc g++ cc clang clang++ javac rustc ninja cmake kotlinc webpack",
}
_FAMILIES = {program: family for family, programs in _PROGRAMS.items() for program in programs.split()}
# How a word of the program's name, or of its subcommand, ends. The first that fits wins.
_ENDINGS = {
    CHECKER: ("configtest",),
    TEST: ("test", "tests", "spec", "specs", "e2e", "coverage", "cov"),
    LINT: ("lint", "vet", "clippy", "typecheck", "type", "types", "audit", "analyze", "analyse", "fmt"),
    BUILD: ("build", "compile", "package", "assemble"),
}
_CHECKS = ("check", "validat", "verif")
_CHECKING_OPTIONS = {"--check", "--dry-run", "--validate", "--verify", "--syntax-check"}
ONLY_LOOKS = {"cat", "ls", "grep", "rg", "sed", "git", "head", "tail", "wc", "find", "echo", "cd", "rm", "gofmt", ""}
ONLY_LOOKS |= {"pwd", "mkdir", "cp", "mv", "chmod", "touch", "printf", "tee", "nl", "which", "apply_patch", "set"}
# What these are given is a name or a text, and no subcommand.
_NO_CHECKS = ONLY_LOOKS | {"test", "[", "[[", "for", "awk", "sort", "tree", "du", "stat", "ps", "pgrep", "pkill", "man"}
_NO_CHECKS |= {"curl", "wget", "ssh", "tar", "ln", "chown", "kill", "sleep", "jq", "source", "type", "command", "gh"}
_NO_CHECKS |= {"psql", "mysql", "sqlite3", "createdb", "dropdb", "systemctl", "rmdir", "pushd", "rsync", "unzip"}
_COUNTS_TESTS = (
    r"(?im)\b(?:tests?|specs?|examples?|assertions?|scenarios?|pass(?:ed|es)?)\b.{0,80}\bfail|assertion ?(?:error|fail)"
    r"|\bfail\w*\b.{0,80}\b(?:tests?|specs?|pass(?:ed|es)?)\b|^not ok\b"
)
_TESTS_PASS = r"(?i)\b[1-9]\d* (?:\w+ )?pass(?:ed|ing)\b|\b0 failures|\btests passed"
_POSITION = r"\w\.[A-Za-z]{1,8}(?::|\(|\"?,? line )\d+"
_VERDICT = r"(?m)^\W{0,3}(?:FAIL|MISMATCH|INVALID)|\b[1-9]\d* (?:mismatch|violation|discrepanc|invalid)"
_LOST_IN_A_PIPE = (
    r"(?im)^(?:\[error\]|error(?:\[\w+\])?:|\S{1,200}\d\)?:? (?:fatal )?error\b)|\b(?:test|build|compilation) failed"
)
_DELIVERS = {
    "commit": "commit",
    "merge": "merge",
    "push": "push",
    "migrate": "migrate",
    "publish": "publish upload release",
    "deploy": "deploy apply rollout upgrade",
}
ALSO_DELIVERS = {"commit": "merge", "deploy": "migrate", "migrate": "deploy"}
"""A commit ends a merge that had conflicts, and migrations are also applied or deployed."""
_NOT_A_RUN = {"get", "list", "read", "view", "search", "find", "write", "create", "add", "edit", "status", "generate"}
_MANAGES = {"new", "init", "rm", "remove", "delete", "show", "describe", "logs", "pull", "push", "clean", "uninstall"}
_SOUND_ALIKE = {"latest", "attest", "contest", "checkout", "checkpoint", "checksum", "prototype", "archetype"}
_ASKS_ONLY = {"--version", "--help", "-h", "--collect-only", "--co", "--listTests", "install", "add", "--init"}
_SELECTS = {"-k", "-t", "-m", "-run", "--grep", "--filter", "-Dtest", "--testNamePattern", "--tests"}
_EXCLUDES = {"--deselect", "--ignore", "--testPathIgnorePatterns", "--exclude", "--skip", "-skip"}
_NEVER_RAN: tuple[str, ...] = ("command not found", ": not found", "No module named pytest", "Missing script")
_NEVER_RAN += ("No rule to make target", "no tests ran", "unrecognized arguments", "can't open file", "Usage:")
_NEVER_RAN += ("usage:",)


_CRASHES = ("Traceback (most", "yntax error", "SyntaxError", "unbound variable", "TypeError", "ReferenceError")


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


def family_of(command: Command) -> str:
    program, script = command.program, script_run_by(command)
    if program in ("mvn", "mvnw") and "install" in command.words:
        return BUILD
    if _ASKS_ONLY.intersection(command.words[1:3]):
        return ""
    if program in _FAMILIES:
        return _FAMILIES[program]
    if script and _is_test_script(script):
        return TEST
    if script:
        return CHECKER if is_checker(script) else _by_words(command) or JOB
    return _of_other_program(command) or ("" if program in _NO_CHECKS else _by_words(command))


def family_by_failure(command: Command, output: str) -> str:
    """For a command whose words do not say that it checks anything."""
    if command.program in _NO_CHECKS or command.program in COMPARES or command.piped or not command.words:
        return ""
    tail = output[-1500:]
    if re.search(_VERDICT, tail) and not crashed(tail) and script_run_by(command):
        return CHECKER
    if script_run_by(command) or command.fed or {"-c", "install"} & set(command.words):
        return ""
    if re.search(_COUNTS_TESTS, tail):
        return TEST
    if re.search(_POSITION, tail) and not crashed(tail):
        return BUILD if "error" in tail.lower() else LINT
    return CHECKER if re.search(_VERDICT, tail) else ""


def family_of_tool(tool: str) -> str:
    """For a tool that is no shell, such as `build` or `run_tests`."""
    words = words_of(tool.rpartition("__")[2])
    family = _family_in(words - {"type", "package", "analyze"})
    # `check_weather` checks no work.
    is_run = not words & _NOT_A_RUN and (family != CHECKER or len(words - {"run"}) == 1)
    return family if is_run else ""


def delivery_in(words: list[str]) -> str:
    """What a command or a tool with these opening words hands over, if anything."""
    parts = {part for word in words[:3] if word[:1] != "-" for part in words_of(name_of(word))}
    parts -= {"status"} if "rollout" in parts else set()
    if (
        parts & (_NOT_A_RUN | {"stash", "pip", "apt", "brew", "log"})
        or {"git", "apply"} <= parts
        or "--dry-run" in words
    ):
        return ""
    if parts & {"alembic", "flyway", "liquibase"}:
        return "migrate"
    return next((name for name, verbs in _DELIVERS.items() if parts.intersection(verbs.split())), "")


def _of_other_program(command: Command) -> str:
    program = command.program
    if program in COMPARES:
        return TEST if any(map(is_expected_result, command.operands)) else ""
    if program in ("docker", "docker-compose", "podman") and {"run", "exec"} & set(command.words[1:3]):
        inner = [word for word in command.operands[2:] if word.isalpha()]
        return _family_in(set(inner)) if not ONLY_LOOKS.intersection(inner) else ""
    if program in ("docker", "podman") and "build" in command.words[1:3]:
        return BUILD
    if program == "gh" and command.words[1:3] in (["run", "watch"], ["run", "view"], ["pr", "checks"]):
        return CI
    return LINT if program in ("black", "prettier", "isort") and "--check" in command.words else ""


def check_of(command: Command, family: str, step: int) -> Check:
    words = [command.filled(word) for word in command.words[:20] if not word.startswith("-")]
    named = [key_of(word) for word in words[not ("/" in words[0] or "." in words[0]) :]] if words else []
    # An argument with a space in it may be a script or a message, and is not kept.
    label = label_of(" ".join(takewhile(lambda word: len(word.split()) == 1, command.launcher + command.words[:20])))
    return Check(
        digest(" ".join(words)), _tool_of(command, family), family, label, step, False, _targets(command), named, [], []
    )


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


def shows_failure(output: str, piped: bool = False) -> bool:
    tail = output[-1500:]
    is_lost = piped and ("error" in tail.lower() or "failed" in tail) and not shows_tests_passing(tail)
    return reports_failed_check(lines_of(tail)) or bool(is_lost and re.search(_LOST_IN_A_PIPE, tail))


def shows_tests_passing(output: str) -> bool:
    """For tests that were run in some way that is not known here."""
    tail = output[-600:]
    is_hopeful = "pass" in tail.lower() or "0 fail" in tail
    return is_hopeful and bool(re.search(_TESTS_PASS, tail)) and not shows_failure(tail)


def only_formats(command: Command) -> bool:
    return (
        any(word in ("fmt", "format", "prettier", "black") for word in command.words[:3])
        and "--check" not in command.words
    )


def ran_no_tests(output: str) -> bool:
    return any(sign in output[-200:] for sign in ("no tests ran", "Ran 0 tests", "No tests found"))


def crashed(output: str) -> bool:
    return any(sign in output for sign in _CRASHES) and "Assertion" not in output


def lacks_file(output: str) -> bool:
    return any(sign in output.lower() for sign in ("no such file", "not found", "not exist", "enoent", "couldn't find"))


def never_ran(output: str) -> bool:
    return len(output) < 1500 and any(sign in output for sign in _NEVER_RAN)


def _by_words(command: Command) -> str:
    verbs = [word for word in command.operands[:3] if not (suffix_of(word) or set(word) & set("/ ="))]
    verbs += [word for word in command.operands[:1] if command.program == "make" or ":" in word.strip(":")[:20]]
    named = [] if script_run_by(command) else [command.program]
    words = {part for word in named + verbs for part in (*words_in(word.replace(":", " ")), *words_of(word))}
    if _NOT_A_RUN.intersection(verbs[:1]) or _MANAGES.intersection(verbs[:2]):
        return ""
    family = TEST if "--test" in command.words[1:3] else _family_in(words)
    if family == CHECKER and command.program == "cargo":
        return BUILD
    if family:
        return family
    if _CHECKING_OPTIONS.intersection(command.words) or command.words[1:3] in (["-t"], ["-t", "-c"]):
        return CHECKER
    if command.program == "make":
        return JOB if set(command.operands) - {"all"} else BUILD
    return JOB if "run" in verbs[:1] and command.program not in ("docker", "podman") else ""


def _family_in(words: set[str]) -> str:
    words = words - _SOUND_ALIKE
    said = [family for family, endings in _ENDINGS.items() if any(word.endswith(endings) for word in words)]
    said += [_FAMILIES[word] for word in sorted(words) if word in _FAMILIES]
    said += [CHECKER for word in words if word.startswith(_CHECKS) or word.endswith("check")]
    return said[0] if said else ""


def _is_test_script(path: str) -> bool:
    return is_test(path) or bool({"test", "tests", "runtests"} & set(words_in(name_of(path))))


def _is_target(word: str) -> bool:
    return "/" in word or "." in word or "::" in word or word.lower().startswith("test_")


def is_piped(act: Act) -> bool:
    return any(command.piped for command in act.commands)


def have_failed(act: Act, ran: list[tuple[Command, str]]) -> bool:
    """Whether one of the call's checks failed. The call's own status is that of its last command."""
    command, family = ran[-1]
    if act.failed:
        is_followed = bool(act.commands) and act.commands[-1] is not command and not act.commands[-1].piped
        return not (family == TEST and is_followed and shows_tests_passing(act.output))
    differs = command.program in COMPARES and len(act.commands) == 1 and act.output.strip()[:1].isdigit()
    judges = [command for command, family in ran if family != JOB]
    is_hidden = any(command.piped in judges for command in act.commands)
    return differs or bool(judges and shows_failure(act.output, is_hidden)) or _echoes_failure(act)


def _echoes_failure(act: Act) -> bool:
    last = act.commands[-1] if act.commands else None
    if not last or last.program != "echo" or not last.line.endswith("$?"):
        return False
    lead, lines = " ".join(last.words[1:])[:-2], act.output.strip().splitlines()
    # A host may put the error stream after the output.
    statuses = [line.removeprefix(lead).strip() for line in lines[:1] + lines[-1:]]
    return any(status.isdigit() and status != "0" for status in statuses)


def failing_one(act: Act, ran: list[tuple[Command, str]]) -> tuple[Command, str]:
    """Of several checks in one call, the tests if they got to report, and otherwise the first."""
    tests = [pair for pair in ran if pair[1] == TEST]
    others = sorted((pair for pair in ran if pair[1] != TEST), key=lambda pair: pair[1] == JOB)
    reported = any(sign in act.output for sign in (" failed", "FAIL", "failing", "Assertion"))
    return tests[-1] if tests and (reported or not others) else others[0]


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
