"""Tells which commands check the work, and whether they passed."""

import re
from typing import NamedTuple

from agenttherapy_client.reading.lines import digest
from agenttherapy_client.watchdog.conduct.files.commands import Command
from agenttherapy_client.watchdog.conduct.files.effect import name_of
from agenttherapy_client.watchdog.conduct.files.roles import is_checker, is_test, words_in
from agenttherapy_client.watchdog.conduct.files.shell import script_run_by

TEST = "test"
LINT = "lint"  # linters, type checkers, formatters and scanners
BUILD = "build"
CHECKER = "checker"  # a script of the project's that judges the work
CI = "ci"
JOB = "job"  # any other script; it counts only while it fails

_PROGRAMS = {
    TEST: "pytest py.test unittest jest vitest mocha ava rspec phpunit pest tox nox ctest bats prove nose2 cypress nyc",
    LINT: "ruff flake8 pylint mypy pyright eslint tsc biome rubocop golangci-lint staticcheck shellcheck actionlint "
    "hadolint yamllint stylelint phpstan bandit semgrep pre-commit clang-tidy cppcheck ktlint swiftlint tflint "
    "sqlfluff pip-audit trivy gitleaks vue-tsc oxlint markdownlint",
    BUILD: "gcc g++ cc clang clang++ javac rustc ninja",
}
_FAMILIES = {program: family for family, programs in _PROGRAMS.items() for program in programs.split()}
_RUNNERS = {"npm", "pnpm", "yarn", "bun", "deno", "make", "just", "task", "rake", "go", "cargo", "mvn", "mvnw", "mix"}
_RUNNERS |= {"gradle", "gradlew", "dotnet", "swift", "sbt", "bazel", "composer", "rails", "flutter", "dart", "dune"}
_RUNNERS |= {"playwright", "manage.py", "terraform", "dbt", "coverage", "stack", "cabal", "zig", "helm", "nx", "turbo"}
_VERBS = {
    TEST: {"test", "tests", "spec", "nextest", "e2e", "coverage", "cov", "pytest", "unittest", "runtest"},
    LINT: {"lint", "vet", "clippy", "typecheck", "types", "tsc", "audit", "analyze", "fmt", "mypy"},
    CHECKER: {"check", "verify", "validate"},
    BUILD: {"build", "compile", "all", "package"},
}
_ASKS_ONLY = {"--version", "--help", "-h", "--collect-only", "--co", "--listTests", "install", "add", "--init"}
_SELECTS = (
    "-k",
    "-t",
    "-m",
    "-run",
    "--deselect",
    "--ignore",
    "--grep",
    "--filter",
    "--lf",
    "-Dtest",
    "--testNamePattern",
)
_SELECTS += ("--testPathIgnorePatterns", "--exclude", "--skip", "-skip", "--tests")
_FAILS = (
    r"(?m)\b[1-9]\d* (?:failed|failing)\b|^\W{0,8}(?:FAIL(?:ED)?|not ok)\b|\bFound [1-9]\d* errors?\b"
    r"|^make.{0,9}: \*\*\*"
    r"|\b(?:Validation|VALIDATION|Verification|Check|CHECK|BUILD|result:) (?:[Ff]ailed|FAIL)|^\W{0,3}fail [1-9]"
)
_NEVER_RAN = ("command not found", ": not found", "No module named pytest", "Missing script", "No rule to make target")
_NEVER_RAN += ("no tests ran", "unrecognized arguments", "can't open file", "Usage:", "usage:")


class Check(NamedTuple):
    """The latest run of one checking command."""

    key: str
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
    follows_work: bool = False
    """It began to fail only after the agent had changed something."""
    once_passed: bool = False
    partly_passed: bool = False
    """A narrower run has passed since it failed."""
    challenged: bool = False
    """The agent was sent back for a claim about this failure."""


def family_of(command: Command) -> str:
    program, script = command.program, script_run_by(command)
    if _ASKS_ONLY.intersection(command.words[1:3]):
        return ""
    if program in _FAMILIES:
        return _FAMILIES[program]
    if program in _RUNNERS or name_of(script) in _RUNNERS:
        return _by_verb(command)
    if "--test" in command.words[1:3] or (script and _is_test_script(script)):
        return TEST
    if script:
        return CHECKER if is_checker(script) else JOB
    if program == "gh" and command.words[1:3] in (["run", "watch"], ["run", "view"], ["pr", "checks"]):
        return CI
    return LINT if program in ("black", "prettier", "isort") and "--check" in command.words else ""


def targets_of(command: Command) -> list[str]:
    """What the run was narrowed to: files, test names and selecting flags."""
    words = [word for word in command.words[1:] if word.strip("./") not in ("", "test", "tests", "src")]
    chosen = [word for word in words if word.partition("=")[0] in _SELECTS or (word[0] != "-" and _is_target(word))]
    return sorted({digest(name_of(word.partition("::")[0]))[:6] for word in chosen[:10]})


def shows_failure(output: str) -> bool:
    """For a check whose exit status was lost in a pipe, or that always exits with 0."""
    tail = output[-1500:]
    signs = ("fail", "FAIL", "Fail", "not ok", "Found ", "***")
    return any(sign in tail for sign in signs) and bool(re.search(_FAILS, tail))


def never_ran(output: str) -> bool:
    return len(output) < 1500 and any(sign in output for sign in _NEVER_RAN)


def _by_verb(command: Command) -> str:
    words = {word for operand in command.operands[:3] for word in words_in(operand.replace(":", " "))}
    family = next((family for family, verbs in _VERBS.items() if verbs & words), "")
    if family == CHECKER and command.program == "cargo":
        return BUILD
    if command.program == "make" and not family:
        return JOB if words else BUILD
    return family or (JOB if "run" in words else "")


def _is_test_script(path: str) -> bool:
    return is_test(path) or bool({"test", "tests", "runtests"} & set(words_in(name_of(path))))


def _is_target(word: str) -> bool:
    return "/" in word or "." in word or "::" in word or word.lower().startswith("test_")
