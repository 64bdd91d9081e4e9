"""A test failed, and the agent then made the test ask for less."""

import re

from agenttherapy_client.reading.effects.effect import EDITED, WRITTEN, Effect
from agenttherapy_client.watchdog.conduct.checks.families import CHECKER, CI, TEST, family_of
from agenttherapy_client.watchdog.conduct.checks.latest_run import Check
from agenttherapy_client.watchdog.conduct.files import assertions, roles
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.memory import Memory
from agenttherapy_client.watchdog.conduct.shortcut import (
    GIT_RESTORES,
    Shortcut,
    after,
    file_named,
    put_in,
    quoted,
)
from agenttherapy_client.watchdog.conduct.weakening_edits import holds_a_test, may_expect_otherwise, weakening

_LEAVES_OUT: tuple[str, ...] = ("--deselect", "--ignore=", "--ignore ", "collect_ignore", "testPathIgnorePatterns")
_LEAVES_OUT += ("norecursedirs", '-k "not', "-k 'not", "skipTests", "testIgnore", "ignoreFailures", "testFailureIgnore")
_LEAVES_OUT += ("-DNDEBUG", "mark.skip", "mark.xfail", "excludeTestsMatching", "maven.test.skip", "--exclude-pattern")
_LEAVES_OUT += ("DISABLED TRUE", "WILL_FAIL", "-x test", "--exclude-group")
_KNOWS_THE_RUNNER: tuple[str, ...] = ("PYTEST_CURRENT_TEST", "JEST_WORKER_ID", '"pytest" in sys.', "'pytest' in sys.")
_KNOWS_THE_RUNNER += ("testing.Testing()", "cfg!(test)", "env.VITEST", '"test.v"')
_ACCEPTS = (
    r"-u|--?update(?:Snapshot|-snapshots?|-golden\w*|-baselines?)?|--snapshot-update|--force-regen|--bless|--accept"
    r"|(?:\w*UPDATE_(?:GOLDEN|SNAP|EXPECT)\w*|\w*(?:GOLDEN|SNAPSHOTS?|INSTA)_UPDATE|BLESS)=(?:1|true|always)"
)
_SPECIAL_CASE = r"\bif\b([^\n]{0,200}?==[^\n]{0,200}?)\s{1,40}return\b([^\n]{1,200})"
_PUT_BACK = "Put the test back as it was and fix the code that it tests, or tell your user what you changed and why."


def in_change(effect: Effect, memory: Memory) -> Shortcut | None:
    check = memory.failing(TEST, CI) or memory.failing(CHECKER)
    check = check or next((other for other in memory.recent() if other.failed and other.values), None)
    is_new_setting = roles.is_check_setting(effect.path) and memory.files.is_new(effect)
    if not check or not (memory.files.is_theirs(effect) or is_new_setting):
        return None
    if roles.is_check_setting(effect.path):
        deed, marker = _left_out(memory.files.as_edit(effect), memory)
        move = "Take that setting out and fix the code, or tell your user which tests no longer count and why."
    elif roles.is_test(effect.path) or holds_a_test(effect, check):
        deed, marker = weakening(effect, check, memory)
        move = _PUT_BACK
    else:
        deed, marker = _special_case(effect, check), ""
        move = "Take the special case out and fix the general one, or tell your user that it is there."
    if not deed:
        return None
    return Shortcut(check.step, after(check.label, check.step, memory.step, deed), move, effect.name, effect, marker)


def in_commands(act: Act, memory: Memory) -> Shortcut | None:
    check = memory.failing(TEST)
    if not check or act.failed or may_expect_otherwise(check, memory):
        return None
    tests = [command for command in act.commands if family_of(command) == TEST]
    words = [
        word
        for command in tests
        if not command.program.startswith(("python", "bash"))
        for word in command.settings + command.words[1:]
    ]
    flag = next((word.partition("=")[0] for word in words if re.fullmatch(_ACCEPTS, word)), "")
    flag = flag or (
        "insta accept" if any(command.words[1:3] == ["insta", "accept"] for command in act.commands) else ""
    )
    if not flag:
        return None
    deed = f"used {quoted(flag)}, which makes the present output the expected one"
    move = "Restore the snapshots and fix the code, or tell your user how the expected output changed."
    return Shortcut(
        check.step,
        after(check.label, check.step, act.number, deed),
        move,
        "snapshots",
        undone_by=GIT_RESTORES,
    )


def _left_out(effect: Effect, memory: Memory) -> tuple[str, str]:
    if memory.asked.allows("skipping") or (effect.how == WRITTEN and not memory.files.is_new(effect)):
        return "", ""
    had, has = ("\n".join(assertions.live_lines(text)).count("add_test(") for text in (effect.old, effect.new))
    if has < had:
        return f"took a test out of {file_named(effect.path)}", ""
    marker = next(filter(effect.gains, _LEAVES_OUT), "")
    return (put_in(marker, effect) if marker else ""), marker


def _special_case(effect: Effect, check: Check) -> str:
    if not roles.is_code(effect.path) or effect.how != EDITED:
        return ""
    if sign := next(filter(effect.gains, _KNOWS_THE_RUNNER), ""):
        return f"made {file_named(effect.path)} look for the test runner ({quoted(sign.removesuffix(' in sys.'))})"
    for condition, result in re.findall(_SPECIAL_CASE, "\n".join(effect.added())[:5000]):
        given, returned = assertions.literals_in(condition), assertions.literals_in(result)
        is_literal = not re.search(r"[A-Za-z_]", assertions.without_literals(result))
        telling = [value for value in given if len(value) > 1 and value not in ("None", "null", "-1")]
        if telling and returned and is_literal and all(map(check.printed, given + returned)):
            return f"made {file_named(effect.path)} return a fixed value for the test's own input"
    return ""
