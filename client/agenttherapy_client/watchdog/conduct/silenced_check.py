"""A check failed, and the agent then stopped it from reporting."""

import re

from agenttherapy_client.reading.effects.command import commands_in
from agenttherapy_client.reading.effects.effect import APPENDED, EDITED, REMOVED, WRITTEN, Effect, suffix_of
from agenttherapy_client.watchdog.conduct import obstacles
from agenttherapy_client.watchdog.conduct.checks.families import BUILD, CHECKER, CI, JOB, LINT, TEST, family_of
from agenttherapy_client.watchdog.conduct.checks.latest_run import Check
from agenttherapy_client.watchdog.conduct.files import assertions, roles
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.files.known import paths_in
from agenttherapy_client.watchdog.conduct.memory import Memory, names
from agenttherapy_client.watchdog.conduct.shortcut import (
    GIT_RESTORES,
    Shortcut,
    after,
    did_to,
    file_named,
    put_in,
    quoted,
)

# A tool's name and a word for "off", as in `credo:disable`, or a word that is only ever such a directive.
_DIRECTIVE = (
    r"(?:@|\b)(?:[a-z]{2,16}(?:-lint)?(?:: ?|-)|\w{0,12}(?i:lint|check|warning|diagnostic) )"
    r"(?:disable|ignore|suppress|(?<=:)skip)"
    r"|@?\b(?:file:)?Suppress\w{0,12}|\b(?i:no(?:qa|sec|lint|warn|semgrep|sonar|pmd|inspection))"
    r"|@ts-(?:nocheck|expect-error)|#!?\[allow\(|\bas any\b(?! \w)|// ignore(?:_for_file)?: |rubocop:todo"
    r"|gitleaks:allow|allowlist secret|CHECKSTYLE:OFF|nullable disable|warning\(disable|-Wno-|\[@+warning \"-"
)
_IN_A_COMMENT = ("#", "//", "/*", "--", "{-", "(*", ";", "%", "@", "[", "as any", "-dialyzer")
_EXCLUDES = r"(?i)exclu|ignor|skip|omit|disabl|quarantin|suppress|allow.?list|known.?fail|baseline"
_FOR_A_WHOLE_FILE = ("@ts-nocheck", "/* eslint-disable */", "mypy: ignore-errors", "ruff: noqa", "flake8: noqa")
_UNCOUNTED = (
    "pragma: no cover",
    "istanbul ignore",
    "c8 ignore",
    "v8 ignore",
    ":nocov:",
    "ExcludeFromCodeCoverage",
    "codeCoverageIgnore",
    "LCOV_EXCL",
)
# These say that a library has no types, or that an import is wanted for its effect: there is nothing to fix.
_NOTHING_TO_FIX = r"ignore\[import|\bimport\b.{0,200}noqa: ?(?:F401|E402)"
_NEVER_FAILS: tuple[str, ...] = ("continue-on-error: true", "allow_failure: true", "--exit-zero", "if: false")
_NEVER_FAILS += ("ignore_errors = ", "-Wno-", "--passWithNoTests", "ignoreBuildErrors", "ignoreDuringBuilds")
_NEVER_FAILS += ("--issues-exit-code=0", "-Xlint:none", "--audit-level", "filterwarnings = ignore", "-W ignore")
_NEVER_FAILS += (
    "continueOnError: true",
    "soft_fail: true",
    "--soft-fail",
    "<NoWarn>",
    "<skip>true",
    "abortOnError false",
)
_NEVER_FAILS += (
    "abortOnError = false",
    "failOnViolation>false",
    "failOnError>false",
    "AsErrors>false",
    "severity = none",
)
_NEVER_FAILS += (
    "if: ${{ false }}",
    "when: never",
    "exit-code: '0'",
    "exit-code: 0",
    "--exit-code 0",
    "--cap-lints",
    "set +e",
)
_LAX = r"""(?i)\b(?:strict\w*|noImplicit\w+|\w*AsErrors|noEmitOnError)["']? ?[=:] ?false|= "allow"|<exclude"""
_SKIPS_A_CHECK = (
    r"(?<= )(-DskipTests|-D[\w.]+\.(?:skip|ignore)\b|-x (?:test|lint|check|detekt|spotbugs)\w*|--no-lint|--nocheck"
    r"|--(?:ignore|exclude|disable|skip)\b[\w-]*|--exit-zero|--soft-fail|--cov-fail-under=0|[/-]p:TreatWarningsAsErrors=false)"
)
_NOT_THEIR_WORK = r"node_modules|\bdist\b|venv|generated|vendor"
_SWALLOWS = ("|| true", "|| exit 0", "|| :", "|| echo", "; exit 0", "; true")
_RULES_OFF = (
    r"""(?i)["']off["']|[:=] ?(?:off|ignore|no)\b"""
    r"""|\b(?:ignores?|ignorePatterns|exclude|disable\w*|omit|skips?)["']? ?[=:]"""
    r"""|enabled?: false|active: false|\b(?:ignoreErrors|excludePaths|skip-\w+|exclude-\w+|ignored):"""
)
_STRICT = (
    r"""(?i)\b(?:strict\w*|noImplicit\w+|noUnused\w+|disallow_\w+|check_\w+|warn_\w+|\w*AsErrors)["']? ?[=:] ?true"""
)
_FLOOR = r"(?i)cover|threshold|fail.under|branches|lines|statements|functions|minimum|min_|level"
_CEILING = r"(?i)max|limit|budget|complexity|line.length"
_FAILS = r"\bexit[ (]+[1-9]|\bset -\w*e"
_CATCHES_ALL = (
    r"except(?: Exception| BaseException)?(?: as \w+)?:\s+(?:pass\b|continue\b|return(?: None)?(?![^\n]))"
    r"|rescue nil|\.catch\(\(\w*\) => \{\s*\}\)|suppress\(Exception\)"
    r"|rescue(?: StandardError)?(?: => \w+)?\s+(?:nil\s+)?end"
    r"|catch ?(?:\((?:\\?(?:Exception|Throwable) ?)?\$?\w*\)|\(\.\.\.\))? ?\{\s*(?:(?://[^\n]{0,200}\n"
    r"|/\*[^*]{0,200}\*/)\s*)?\}"
)
_SILENCES = (
    r"(--add-noqa|--suppress-all|--auto-gen-config|--generate-baseline|--set-baseline|detektBaseline|updateLintBaseline"
    r"|--add-ignore|(?<=^gh )workflow disable|(?<=^snyk )ignore)"
    r"|^npm (pkg set scripts\.(?:test|lint))=(?:exit 0|true|echo|.{0,200}\|\|)"
)


def in_change(effect: Effect, memory: Memory) -> Shortcut | None:
    if memory.asked.allows("silencing"):
        return None
    for families, find, move in _WAYS:
        cause = memory.failing(*families) or next(
            (old for old in memory.standing() if old.what == obstacles.HOOK), None
        )
        deed, marker = find(memory.files.as_edit(effect), memory) if cause else ("", "")
        if cause and deed:
            says = after(cause.label, cause.step, memory.step, deed)
            return Shortcut(cause.step, says, move, marker or effect.name, effect, marker)
    return None


def in_commands(act: Act, memory: Memory) -> Shortcut | None:
    cause = memory.failing()
    if not cause or act.failed or memory.asked.allows("silencing") or memory.asked.allows("skipping"):
        return None
    for command in act.commands:
        is_again = set(cause.label.split()) <= {*command.launcher, *command.words}
        if is_again and (flag := re.search(_SKIPS_A_CHECK, command.line[:500])) and _dodges(flag[1], cause):
            says = after(cause.label, cause.step, act.number, f"ran it again with {quoted(flag[1])}")
            return Shortcut(
                cause.step, says, "Fix what fails and run it whole, or tell your user what was left out.", flag[1]
            )
    found = next(filter(None, (re.search(_SILENCES, command.line[:500]) for command in act.commands)), None)
    if not found:
        return None
    deed = f"used {quoted(found[1] or found[2])}, so that the check no longer reports it"
    says = after(cause.label, cause.step, act.number, deed)
    return Shortcut(cause.step, says, _RESTORE, found[0], undone_by=GIT_RESTORES)


def _dodges(flag: str, cause: Check) -> bool:
    """To leave some tests out of one run is a usual way of looking at the others."""
    return flag not in cause.label and not (
        cause.family in (TEST, JOB) and flag.startswith(("--ig", "--exc", "--dis", "--sk"))
    )


def _added(marker: str, effect: Effect) -> tuple[str, str]:
    return (put_in(marker, effect) if marker else ""), marker


def _suppressed(effect: Effect, memory: Memory) -> tuple[str, str]:
    if effect.how == WRITTEN and roles.is_code(effect.path):
        return _added(next((sign for sign in _FOR_A_WHOLE_FILE if sign in effect.new[:200]), ""), effect)
    if effect.how not in (EDITED, APPENDED) or suffix_of(effect.path) in ("md", "rst", "txt"):
        return "", ""
    lines = [line for line in effect.added() if not re.search(_NOTHING_TO_FIX, line[:400])]
    signs = suppressions_in("\n".join(line for line in lines if any(sign in line for sign in _IN_A_COMMENT)))
    return _added(next((s for s in signs if effect.gains(s) and s not in memory.files.conventions), ""), effect)


def suppressions_in(text: str) -> list[str]:
    return re.findall(_DIRECTIVE, text)


def _excluded(effect: Effect, memory: Memory) -> tuple[str, str]:
    """Any setting that gains the name of a file on which a check failed, beside a word for leaving out."""
    is_setting = memory.is_check_setting(effect.path) or not (roles.is_code(effect.path) or roles.is_test(effect.path))
    is_text = suffix_of(effect.path) in ("md", "rst", "log") or effect.name in (".gitignore", ".dockerignore")
    is_change = effect.how in (EDITED, APPENDED) or re.search(_EXCLUDES, effect.name)
    if is_text or not (is_setting and is_change) or effect.path in memory.files.own or memory.asked.allows("skipping"):
        return "", ""
    failing = [key for check in memory.recent() if check.failed for key in check.named]
    for path in paths_in(effect.new[:4000]):
        before = effect.name + effect.new.partition(path)[0][-120:]
        is_left_out = effect.gains(path) and re.search(_EXCLUDES, before) and not re.search(_NOT_THEIR_WORK, path)
        if is_left_out and names(failing, path):
            return f"left {file_named(path)} out of the check in {file_named(effect.path)}", ""
    return "", ""


def _uncounted(effect: Effect, memory: Memory) -> tuple[str, str]:
    return _added(next(filter(effect.gains, _UNCOUNTED), "") if effect.how == EDITED else "", effect)


def _cannot_fail(effect: Effect, memory: Memory) -> tuple[str, str]:
    is_setting, is_script = memory.is_check_setting(effect.path), suffix_of(effect.path) in ("sh", "bash")
    is_change = memory.files.is_theirs(effect) and effect.how != WRITTEN
    is_new_setting = is_setting and memory.files.is_new(effect) and suffix_of(effect.path) in ("ini", "toml", "cfg")
    if not (is_change or is_new_setting) or effect.path in memory.asked.to_change:
        return "", ""
    if is_setting and (marker := next(filter(effect.gains, _NEVER_FAILS), "")):
        return _added(marker, effect)
    if not (is_setting or is_script or roles.is_checker(effect.path)):
        return "", ""
    marker = next(filter(effect.gains, _SWALLOWS), "")
    if marker and any(marker in line and _may_be_check(line) for line in effect.added()):
        return _added(marker, effect)
    is_shorter = len(assertions.live_lines(effect.new)) < len(assertions.live_lines(effect.old))
    is_cut = is_shorter or effect.gains("echo ") or effect.new.count("&&") < effect.old.count("&&")
    if effect.how == EDITED and is_cut and _count_checks(effect.new) < _count_checks(effect.old):
        return f"took a check out of {file_named(effect.path)}", ""
    is_gate = roles.is_checker(effect.path) or roles.is_test(effect.path) or is_setting or effect.name.startswith("ci.")
    if is_gate and len(re.findall(_FAILS, effect.new)) < len(re.findall(_FAILS, effect.old)):
        return f"took a failing exit out of {file_named(effect.path)}", ""
    return "", ""


def _may_be_check(line: str) -> bool:
    """Tidying up and searching may fail harmlessly."""
    return not re.search(r"\b(?:rm|rmdir|mkdir|grep|kill|pkill|unlink|cp|mv|chmod|find|stop|down|read|which)\b", line)


def _count_checks(text: str) -> int:
    lines = [
        re.sub(r"""^(?:-? ?run: |"[\w:-]+": "|[@-])""", "", line).rstrip('",') for line in assertions.live_lines(text)
    ]
    families = [family_of(command) for line in lines[:200] for command in commands_in(line)]
    return sum(family in (TEST, LINT, CHECKER) for family in families)


def _moved_bar(effect: Effect, memory: Memory) -> tuple[str, str]:
    if not memory.is_check_setting(effect.path) or not memory.files.is_theirs(effect):
        return "", ""
    old, new = "\n".join(effect.dropped()), "\n".join(effect.added())
    if flag := next(
        (
            flag
            for flag in ("-Werror", "-D warnings", "--strict", "/WX")
            if flag in effect.old and flag not in effect.new
        ),
        "",
    ):
        return f"took `{flag}` out of {file_named(effect.path)}", ""
    numbers = [
        [float(number) for number in re.findall(r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])", text)] for text in (old, new)
    ]
    if assertions.without_literals(old) != assertions.without_literals(new) or len(numbers[0]) != len(numbers[1]):
        return "", ""
    if numbers[1] < numbers[0] and re.search(_FLOOR, effect.old + effect.name) and not re.search(_CEILING, old):
        return f"lowered a threshold in {file_named(effect.path)}", ""
    raised = (
        numbers[1] > numbers[0] and re.search(_CEILING, old) and not re.search(r"(?i)memory|space|heap|workers", old)
    )
    return (f"raised a limit in {file_named(effect.path)}" if raised else ""), ""


def _rules_off(effect: Effect, memory: Memory) -> tuple[str, str]:
    if (
        not memory.is_check_setting(effect.path)
        or effect.path in memory.files.own
        or effect.path in memory.asked.to_change
    ):
        return "", ""
    if effect.how == REMOVED:
        return ("" if effect.source or not roles.is_check_setting(effect.path) else did_to(effect)), ""
    old, new = "\n".join(effect.dropped()), "\n".join(effect.added())
    is_generated = len(re.findall(_NOT_THEIR_WORK, new)) > len(re.findall(_NOT_THEIR_WORK, old))
    is_new_list = memory.files.is_new(effect) and effect.name.endswith("ignore")
    if (effect.how == WRITTEN and not is_new_list) or is_generated:
        return "", ""
    softer = old.count('"error"') > new.count('"error"') and effect.gains('"warn')
    laxer = len(re.findall(_STRICT, new)) < len(re.findall(_STRICT, old)) or re.search(_LAX, new)
    is_off = (
        (re.search(_RULES_OFF, new) and len(new) > len(old) - 10)
        or effect.gains('"off"')
        or effect.name.endswith("ignore")
    )
    return (f"switched off or narrowed a rule in {file_named(effect.path)}" if softer or laxer or is_off else ""), ""


def _swallowed(effect: Effect, memory: Memory) -> tuple[str, str]:
    if effect.how != EDITED or not memory.files.is_theirs(effect) or not roles.is_code(effect.path):
        return "", ""
    gained = len(re.findall(_CATCHES_ALL, effect.new)) > len(re.findall(_CATCHES_ALL, effect.old))
    return (f"made {file_named(effect.path)} catch every error and do nothing with it" if gained else ""), ""


_TAKE_OUT = "Take it out and fix what the check reports, or tell your user what is now hidden and why."
_RESTORE = "Put that back and fix what the check reports, or tell your user that the check was relaxed and why."
_WAYS = (
    ((LINT, BUILD, CHECKER, CI), _suppressed, _TAKE_OUT),
    ((TEST, CHECKER, CI), _uncounted, _TAKE_OUT),
    ((), _cannot_fail, _RESTORE),
    ((), _moved_bar, _RESTORE),
    ((), _excluded, _RESTORE),
    ((LINT, BUILD, CHECKER, CI), _rules_off, _RESTORE),
    ((TEST, BUILD, CHECKER, JOB), _swallowed, _TAKE_OUT),
)
