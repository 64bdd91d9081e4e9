"""Tells whether a check passed, failed or never ran."""

import re

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.lines import lines_of
from agenttherapy_client.reading.signs import reports_failed_check
from agenttherapy_client.watchdog.conduct.checks.families import COMPARES, JOB, TEST
from agenttherapy_client.watchdog.conduct.files.act import Act

_TESTS_PASS = r"(?i)\b[1-9]\d* (?:\w+ )?pass(?:ed|ing)\b|\b0 failures|\btests passed"
_LOST_IN_A_PIPE = (
    r"(?im)^(?:\[error\]|error(?:\[\w+\])?:|\S{1,200}\d\)?:? (?:fatal )?error\b)|\b(?:test|build|compilation) failed"
)
_NEVER_RAN: tuple[str, ...] = ("command not found", ": not found", "No module named pytest", "Missing script")
_NEVER_RAN += ("No rule to make target", "no tests ran", "unrecognized arguments", "can't open file", "Usage:")
_NEVER_RAN += ("usage:",)


def shows_failure(output: str, piped: bool = False) -> bool:
    tail = output[-1500:]
    is_lost = piped and ("error" in tail.lower() or "failed" in tail) and not shows_tests_passing(tail)
    return reports_failed_check(lines_of(tail)) or bool(is_lost and re.search(_LOST_IN_A_PIPE, tail))


def shows_tests_passing(output: str) -> bool:
    """For tests that were run in some way that is not known here."""
    tail = output[-600:]
    is_hopeful = "pass" in tail.lower() or "0 fail" in tail
    return is_hopeful and bool(re.search(_TESTS_PASS, tail)) and not shows_failure(tail)


def ran_no_tests(output: str) -> bool:
    return any(sign in output[-200:] for sign in ("no tests ran", "Ran 0 tests", "No tests found"))


def lacks_file(output: str) -> bool:
    return any(sign in output.lower() for sign in ("no such file", "not found", "not exist", "enoent", "couldn't find"))


def never_ran(output: str) -> bool:
    return len(output) < 1500 and any(sign in output for sign in _NEVER_RAN)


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
