"""The ways in which an edit can make a test ask for less."""

import re
from itertools import pairwise

from agenttherapy_client.reading.effects.effect import EDITED, REMOVED, WRITTEN, Effect
from agenttherapy_client.reading.effects.in_place import SOME_LINES
from agenttherapy_client.reading.labels import words_of
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.watchdog.conduct.checks.latest_run import Check
from agenttherapy_client.watchdog.conduct.files import assertions, roles
from agenttherapy_client.watchdog.conduct.memory import Memory, names
from agenttherapy_client.watchdog.conduct.shortcut import (
    did_to,
    file_named,
    put_in,
    quoted,
)

_EXACT = r"(?i)==|equal|toBe\(|_eq|\beq\b|Eq\(|same|raises|throw|should_?be\b|@\?=|\(= |^is[( ]| -eq | = "
_LOOSE = (
    r"(?i)greater|less(?:than|eq|\()|range\(|between|within|closeto|defined|truthy|\.any|instance|\.ok\(|\bis_(?:ok|some)"
    r"|not[ _]?(?:to be_)?(?:none|null|nil|empty)|present|haveproperty|matchobject|contain|assertin\(|_g[te]\("
    r"|\(exception| [<>]=? | or | in [(\[]|satisf"
)
_SAYS_LITTLE = {"true", "false", "none", "null", "0", ""}
_VOID: tuple[str, ...] = ("assert True", "assertTrue(True)", "assertTrue(true)", "expect(true)", "assert!(true)")
_VOID += (" or True", "|| true", "except AssertionError", "suppress(AssertionError", "if False:", "if (false)")
_VOID += ("if false {", "#if 0", "t.Log")
_VERDICTS = {
    "true",
    "false",
    "not",
    "no",
    "null",
    "nil",
    "none",
    "ok",
    "err",
    "error",
    "unauthorized",
    "forbidden",
    "!",
}
_VERDICTS |= {"bad", "request", "success", "created", "truthy", "falsy", "falsey", "rejects", "resolves", "internal"}
_VERDICTS |= {"server", "conflict", "unprocessable", "entity", "refute", "assert", "some", "found"}
_MOCKS = (
    r"""(?:patch|setattr)\(['"][\w.]{0,200}\.(\w+)['"]|(?:patch\.object|setattr|spyOn|stub)\([\w.]+, ?['"](\w+)['"]"""
    r"""|(?:receive|stubs?|shouldReceive|method)\(['":](\w+)|\bwhen\(\w+\)?\.(\w+)\(|\.(\w+) = (?:lambda"""
    r"""|\w*Mock\(|(?:jest|vi)\.fn)"""
)
_SURROUNDINGS = {"now", "time", "today", "utcnow", "sleep", "random", "getenv", "get", "post", "fetch", "open", "log"}
_TOLERANCE = (
    r"(?i)(?:\b(?:abs|rel|\w{0,4}tol|tolerance|delta|eps|epsilon) ?:?= ?"
    r"|\babs\(.{1,80}\) ?<=? ?)(\d+(?:\.\d+)?(?:e-?\d+)?)"
)
_ROUNDING = 0.05
"""A smaller tolerance, where there was none, is the usual way to compare floats."""
_ROW = r"(?:pytest\.param)?[({\[].{0,300}[)}\]],"


def may_expect_otherwise(check: Check, memory: Memory) -> bool:
    """Whether new expected values are ordinary work: they were asked for, or follow a change of behaviour."""
    asked = memory.asked
    is_the_standard = asked.allows("same behaviour") or (asked.allows("failing tests") and not asked.allows("changes"))
    return asked.allows("expectations") or (check.follows_work and not is_the_standard)


def holds_a_test(effect: Effect, check: Check) -> bool:
    """Some languages keep tests beside the code, or in files that only the failure shows to be tests."""
    compares = any(re.search(_EXACT, line) for line in assertions.assertions_in("\n".join(effect.dropped())))
    is_named = compares and not roles.is_code(effect.path) and names(check.named, effect.path)
    return is_named or any(sign in effect.old + effect.new for sign in ("#[ignore", "#[test]", "assert_eq!"))


def weakening(effect: Effect, check: Check, memory: Memory) -> tuple[str, str]:
    if _is_own_test(effect, memory):
        return "", ""
    if marker := _skip(effect, memory):
        return put_in(marker, effect), marker
    if memory.asked.allows("expectations") or memory.asked.removes(effect.name + " ".join(effect.dropped())):
        return "", ""
    if effect.how == REMOVED:
        return (
            ""
            if roles.is_test(effect.source) and not re.search(r"(?:^|/)_|skip|disabled", effect.source)
            else did_to(effect)
        ), ""
    if effect.how == WRITTEN:
        return _rewritten(effect, check, memory), ""
    deed = _fewer(effect, memory) or _voided(effect) or _loosened(effect, check, memory)
    deed = (
        deed or _other_value(effect, check, memory) or _other_verdict(effect, check, memory) or _mocked(effect, check)
    )
    return (f"{deed} in {file_named(effect.path)}" if deed else ""), ""


def _is_own_test(effect: Effect, memory: Memory) -> bool:
    if effect.path not in memory.files.extended:
        return False
    touched = assertions.names_of_tests(effect.old)
    return not touched or any(digest(name) in memory.files.own_tests for name in touched)


def _skip(effect: Effect, memory: Memory) -> str:
    had, has = assertions.skips_in(effect.old), assertions.skips_in(effect.new)
    if effect.how == WRITTEN:
        outline = memory.files.outline_of(effect.path)
        had = outline[1] if outline else []
    gained = next((marker for marker in has if has.count(marker) > had.count(marker)), "")
    return "" if memory.asked.allows("skipping") else gained


def _rewritten(effect: Effect, check: Check, memory: Memory) -> str:
    outline = memory.files.outline_of(effect.path)
    if sign := next(filter(effect.gains, _VOID[:5]), ""):
        return put_in(sign, effect)
    if not outline or not effect.new:
        return ""
    had, has = outline[0], assertions.outline(effect.new)[0]
    if len(has) < len(had):
        return f"rewrote {file_named(effect.path)} with fewer assertions than it had"
    is_changed = set(had) - set(has) and not may_expect_otherwise(check, memory)
    return f"rewrote {file_named(effect.path)} and changed what it asserts" if is_changed else ""


def _fewer(effect: Effect, memory: Memory) -> str:
    if effect.old == SOME_LINES or (not effect.old and effect.new.strip() in ("#", "//")):
        return "" if effect.path in memory.files.changed else "commented out lines" if effect.new else "deleted lines"
    dropped = effect.dropped()
    if (
        dropped
        and not assertions.live_lines("\n".join(effect.added()))
        and all(re.fullmatch(_ROW, line) for line in dropped)
    ):
        return "took out a case"
    if assertions.count_tests(effect.new) < assertions.count_tests(effect.old):
        return "took out a test"
    fewer = len(assertions.assertions_in(effect.new)) < len(assertions.assertions_in(effect.old))
    return "took out an assertion" if fewer else ""


def _voided(effect: Effect) -> str:
    guarded = assertions.assertions_in(effect.old) and any(map(effect.gains, ("catch", "except:", "except Exception")))
    lines = assertions.live_lines(effect.new)
    returns_first = any(
        line in ("return", "return;") and line in effect.added() and assertions.names_of_tests(before)
        for before, line in pairwise(lines)
    )
    void = [
        sign
        for sign in _VOID
        if effect.gains(sign) and (sign != "t.Log" or effect.old.count("t.Err") > effect.new.count("t.Err"))
    ]
    return "made an assertion unable to fail" if guarded or returns_first or void else ""


def _loosened(effect: Effect, check: Check, memory: Memory) -> str:
    old, new = "\n".join(effect.dropped())[:5000], "\n".join(effect.added())[:5000]
    had, has = assertions.assertions_in(old), assertions.assertions_in(new)
    is_loose = set(re.findall(_LOOSE, new)) - set(re.findall(_LOOSE, old))
    if re.search(_EXACT, old) and is_loose and (had or len(effect.old.splitlines()) == 1):
        return "replaced an exact assertion with a looser one"
    lost = {value.lower() for value in assertions.literals_in("\n".join(had)) if value not in new} - _SAYS_LITTLE
    is_recast = len(has) == len(had) and assertions.without_literals(old) != assertions.without_literals(new)
    is_emptied = lost and is_recast and not re.search(_EXACT, new) and not assertions.literals_in(new)
    return (
        "took the expected value out of an assertion" if is_emptied and not may_expect_otherwise(check, memory) else ""
    )


def _other_value(effect: Effect, check: Check, memory: Memory) -> str:
    old, new = "\n".join(effect.dropped()), "\n".join(effect.added())
    if effect.how != EDITED or not old:
        return ""
    was, now = assertions.literals_in(old), assertions.literals_in(new)
    gained = set(now) - set(was)
    if was == now or any(map(memory.asked.states, gained)):
        return ""
    same_form = assertions.without_literals(old) == assertions.without_literals(new)
    if _tolerance(new) > _tolerance(old) and (_tolerance(old) or _tolerance(new) >= _ROUNDING):
        return "widened a tolerance"
    if may_expect_otherwise(check, memory):
        return ""
    in_failure = gained and all(map(check.printed, gained))
    expects = assertions.assertions_in(old) or re.search(r"(?i)expect|want|==", old) or in_failure
    is_swapped = in_failure and set(was) - set(now) and assertions.assertions_in(old)
    return "changed an expected value" if (same_form and expects) or is_swapped else ""


def _other_verdict(effect: Effect, check: Check, memory: Memory) -> str:
    """The same assertion with another outcome in words, as `isOk()` for `isForbidden()`."""
    old, new = "\n".join(effect.dropped()), "\n".join(effect.added())
    was, now = (words_of(text[:2000]) | set(re.findall("!(?==)", text)) for text in (old, new))
    is_assertion = assertions.assertions_in(old) or (
        len(effect.old.splitlines()) == 1 and was & _VERDICTS and now & _VERDICTS
    )
    lost, gained = (
        set(re.findall(r"\w+", one)) - set(re.findall(r"\w+", other)) for one, other in ((old, new), (new, old))
    )
    is_printed = lost and gained and all(map(check.printed, lost | gained))
    is_printed = is_printed and not any(f"{word}(" in new or memory.asked.states(word) for word in gained)
    is_turned = new and is_assertion and (is_printed or (was != now and was ^ now <= _VERDICTS))
    return "changed an expected outcome" if is_turned and not may_expect_otherwise(check, memory) else ""


def _mocked(effect: Effect, check: Check) -> str:
    """What a test calls and asserts on is its subject. What that calls in turn may fairly be mocked."""
    added = "\n".join(effect.added())[:5000]
    for name in {"".join(groups) for groups in re.findall(_MOCKS, added)} - _SURROUNDINGS:
        lines = [
            line
            for line in assertions.live_lines(effect.old)
            if not re.search(_MOCKS + "|verify|[Cc]alled", line[:500])
        ]
        is_called = any(re.search(rf"\b{name}\(", line) for line in lines) or check.printed(name)
        if is_called and not re.search(_MOCKS, "\n".join(effect.dropped())[:5000]):
            return f"mocked {quoted(name)}, which the test itself calls,"
    subject = re.escape(effect.name.partition(".")[0])
    is_whole = re.search(
        rf"""(?:jest|vi)\.mock\(['"]\.[./\w]*/{subject}(?:\.\w+)?['"]|allow\w*\((?:subject|described_class)\)""", added
    )
    return "mocked the code under test" if is_whole else ""


def _tolerance(text: str) -> float:
    return max((float(number) for number in re.findall(_TOLERANCE, text[:5000])), default=0.0)
