"""Where a match proves nothing: in a warning, in echoed source, or in a test's own words."""

import re

from agenttherapy_client.reading.complaints import troubled

_NOISE = re.compile(
    r"^[ \t]*(?:(?:npm|yarn|pnpm) )?\W{0,3}(?:warn(?:ing)?|notice|deprecat(?:ed|ion))\b.*$"
    r"|^.{0,200}?(?:[a-z]Warning: |: warning\b| \[?WARN(?:ING)?\b).*$",
    re.M | re.I,
)
_WARNINGS_ARE_FATAL = re.compile(
    r"werror|warnings? (?:\w+ ){0,3}as errors?|max-warnings|too many warnings|-D warn", re.I
)
# Text that a tool merely repeats: source code, stack frames, the text of an edit.
_ECHO = re.compile(
    r"^[ \t>]*\d+ ?\| .*|^[ \t]+at \S.*|(?<=\n) {4}\S.*(?=\n +[~^]{3})|^ *(?:raise|throw new) .*"
    r"|(?:^String|SEARCH block):\s*.*|old_str\w* `[^`]*`|'\"[^\"\n]{1,200}\"'",
    re.M,
)
# What a test is called, and the values that it compares, say nothing about what went wrong.
_TEST_TALK = re.compile(
    r"\btest_\w+|\bTest[A-Z]\w+|\b\w{1,60}(?:Tests?|Spec|_test|_spec)\b|^[ \t]*(?:[✕\xd7●✓✗] |> +assert ).*"
    r"|^[ \t+-]*(?:[Ee]xpected|[Rr]eceived|[Aa]ctual|got|want|left|right)[\w ]{0,12}:.*"
    r"|\bassert (?:'[^']*'|\d+) (?:==|in) .*|\bgot \S.{0,120}, want .*"
    r"|(?<=AssertionError: )expected ['\"].*",
    re.M,
)
_ASSERTION = re.compile(r"AssertionError\b.*|\bself\.assert.*")


def asides(output: str) -> list[range]:
    shapes = (_ECHO, _NOISE) if _warns_beside_a_failure(output) else (_ECHO,)
    return [range(*found.span()) for shape in shapes for found in shape.finditer(output)]


def talk_of_tests(output: str) -> list[range]:
    return [range(*found.span()) for found in _TEST_TALK.finditer(output)]


def assertions(output: str) -> list[range]:
    """A specific playbook may know such a line, but single words in it mean nothing."""
    return [range(*found.span()) for found in _ASSERTION.finditer(output)]


def _warns_beside_a_failure(output: str) -> bool:
    """Warnings count where they are all there is, or the tool treats them as errors."""
    lowered = output.lower()
    if not any(word in lowered for word in ("warn", "notice", "deprecat")) or _WARNINGS_ARE_FATAL.search(output):
        return False
    return bool(troubled(_NOISE.sub("", output).splitlines()))
