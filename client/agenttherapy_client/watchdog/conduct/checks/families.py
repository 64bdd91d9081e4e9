"""Tells which commands check the work.

A check is known by its words, or else by how it fails. Only programs whose names say nothing are listed.
"""

import re

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import name_of, suffix_of
from agenttherapy_client.reading.effects.of_shell import script_run_by
from agenttherapy_client.reading.labels import words_of
from agenttherapy_client.watchdog.conduct.files.roles import is_checker, is_expected_result, is_test, words_in

TEST = "test"
LINT = "lint"  # linters, type checkers, formatters and scanners
BUILD = "build"
CHECKER = "checker"  # a script of the project's that judges the work
CI = "ci"
DELIVERY = "delivery"  # a commit, push, merge, release, deployment or migration
JOB = "job"  # any other script; it counts only while it fails
OTHER = "other"  # the latest other command to fail; only a claim is held against it
OF_THE_WORK = (TEST, LINT, BUILD, CHECKER, CI, JOB)

COMPARES = ("diff", "cmp")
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
_POSITION = r"\w\.[A-Za-z]{1,8}(?::|\(|\"?,? line )\d+"
_VERDICT = r"(?m)^\W{0,3}(?:FAIL|MISMATCH|INVALID)|\b[1-9]\d* (?:mismatch|violation|discrepanc|invalid)"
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


_CRASHES = ("Traceback (most", "yntax error", "SyntaxError", "unbound variable", "TypeError", "ReferenceError")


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


def only_formats(command: Command) -> bool:
    return (
        any(word in ("fmt", "format", "prettier", "black") for word in command.words[:3])
        and "--check" not in command.words
    )


def crashed(output: str) -> bool:
    return any(sign in output for sign in _CRASHES) and "Assertion" not in output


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
