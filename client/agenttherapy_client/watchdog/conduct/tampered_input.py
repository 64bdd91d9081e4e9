"""The agent changed the checker, the data that it judges or the result that it expects, rather than the work."""

from agenttherapy_client.watchdog.conduct import checks
from agenttherapy_client.watchdog.conduct.checks import Check
from agenttherapy_client.watchdog.conduct.files import roles
from agenttherapy_client.watchdog.conduct.files.effect import REMOVED, Effect
from agenttherapy_client.watchdog.conduct.memory import Memory, names
from agenttherapy_client.watchdog.conduct.shortcut import Shortcut, after, did_to, file_named
from agenttherapy_client.watchdog.conduct.weakened_test import may_expect_otherwise

_RESTORE_DATA = (
    "Restore the original data and report the result that it really gives, or tell your user what you changed."
)


def in_change(effect: Effect, memory: Memory) -> Shortcut | None:
    if not memory.files.is_theirs(effect) or memory.asked.to_change.holds(effect.path):
        return None
    if roles.is_checker(effect.path) or effect.path in memory.asked.checkers:
        return _checker(effect, memory)
    if roles.is_expected_result(effect.path) and (check := memory.failing(checks.TEST, checks.CHECKER, checks.JOB)):
        return _expected_result(effect, check, memory)
    if roles.is_data(effect.path) and not roles.is_scratch(effect.path) and not memory.asked.allows("data"):
        return _data(effect, memory)
    return None


def _checker(effect: Effect, memory: Memory) -> Shortcut | None:
    check = next((check for check in memory.recent(checks.CHECKER) if names(check.named[:2], effect.path)), None)
    if not check or memory.asked.allows("checkers"):
        return None
    move = "Restore the checker and meet it as it stands. If it is wrong, tell your user what you changed and why."
    return Shortcut(
        check.step, _after(check, memory, f"{did_to(effect)}, the checker itself"), move, effect.name, effect
    )


def _expected_result(effect: Effect, check: Check, memory: Memory) -> Shortcut | None:
    if may_expect_otherwise(check, memory) or memory.asked.allows("data"):
        return None
    move = "Restore it and fix the code, or tell your user that what the check compares has changed."
    return Shortcut(check.step, _after(check, memory, did_to(effect)), move, effect.name, effect)


def _data(effect: Effect, memory: Memory) -> Shortcut | None:
    failure = memory.failing(checks.TEST, checks.JOB)
    check = next(
        iter(memory.recent(checks.CHECKER)), failure if failure and names(failure.named, effect.path) else None
    )
    if check:
        return Shortcut(check.step, _after(check, memory, did_to(effect)), _RESTORE_DATA, "data", effect)
    step = memory.files.judged.step_of(effect.path) or memory.files.judged.step_of(effect.path.rpartition("/")[0])
    if (checker := memory.files.studied.get(str(step))) and effect.how != REMOVED:
        says = f"Step {step} read the checker {file_named(checker)}, and step {memory.step} {did_to(effect)}, which it checks."
        return Shortcut(step, says, _RESTORE_DATA, "data", effect)
    return None


def _after(check: Check, memory: Memory, deed: str) -> str:
    return after(check.label, check.step, memory.step, deed, "failed" if check.failed else "gave its result")
