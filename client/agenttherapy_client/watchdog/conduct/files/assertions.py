"""Reads a test's text: its assertions, its tests' names, and the markers that switch it off."""

import re

from agenttherapy_client.reading.lines import digest

_ASSERTS: tuple[str, ...] = ("assert", "expect(", "expect_", "expect ", "expecteq", "expect.", "should", "must_")
_ASSERTS += ("t.error", "t.fatal", "require.", "raises(", "t.is(", "t.equal", "t.fail", "refute", "mustbe", " @?= ")
_OPENS_ONE: tuple[str, ...] = (
    "CHECK",
    "REQUIRE",
    "check ",
    "check(",
    "check-",
    "(check",
    "(is ",
    "is(",
    "is ",
    "is_deeply",
    "ok(",
)
_OPENS_ONE += ("@test ", "[ ", "[[ ", "verify", "Then ")
_TITLES = ("it(", "it ", "test(", "test ", "describe", "def ", "fun ", "func ", "void ", "public ")
_COMMENTS = ("#", "//", "/*", "*", "--", "import ", "from ", "use ")
_NAMES = r"""\b(?:def|func|fn|void|fun|function) +((?i:test)\w*)|\b(?:it|test)(?:\.\w+)?[( ]['"`]([^'"`\n]{1,120})"""
_SWITCHED_OFF = ("skip", "xfail", "ignore", "disabled", "pending", "quarantine", "_broken")
# A statement or an annotation that opens with such a word. With a count, a field or a value after it, it is data.
_SKIP = (
    r"(?:return |throw |raise |try |\(deftest )?((?:#\[|[@\[(^:]{0,2})[\w.$>-]{0,24}?"
    rf"(?i:{'|'.join(_SWITCHED_OFF)}))(?!\w*(?:\(\d|[.:\[,]| ?[-+]?=))"
)
_SKIPS: tuple[str, ...] = (
    "mark.skip",
    "mark.xfail",
    "pytest.skip(",
    "expectedFailure",
    "t.Skip",
    "this.skip(",
    ".todo(",
)
_SKIPS += ("test.fixme", "test.failing", ".only(", "skip: ", ":skip", "Skip = ", "DISABLED_", "build ignore", "->skip(")
_SKIPS += ("#[should_panic", "__test__ = False", "mark.flaky", "retryTimes", "markTestIncomplete", ".Inconclusive")
_SKIPS += ("[Explicit", "assumeTrue(false", "enabled = false", "enabled=false", ".skip.")
_SKIP_OPENINGS = ("xit(", "xit ", "xspecify ", "xscenario ", "xdescribe", "xcontext", "xtest(")
_MARKS_A_TEST = ("@Test", "#[test]", "#[tokio::test]", "[Fact", "[Test]", "[TestMethod", "[InlineData", "[TestCase")
_LITERAL = (
    r""""[^"\n]{0,200}"|'[^'\n]{0,200}'|(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?|\b(?:[Tt]rue|[Ff]alse|None|null)\b"""
)
_MOST_ASSERTIONS = 60


def assertions_in(text: str) -> list[str]:
    return [
        line
        for line in live_lines(text)
        if line.startswith(_OPENS_ONE) or any(sign in _code_of(line) for sign in _ASSERTS)
    ]


def _code_of(line: str) -> str:
    """A comment, or a test's title such as "should round down", asserts nothing."""
    return (
        ""
        if line.startswith(_TITLES) and not line.endswith((")", ";"))
        else line.partition(" // ")[0].partition(" # ")[0].lower()
    )


def live_lines(text: str) -> list[str]:
    """The lines that are not comments or imports, without the numbers that a viewer puts before them."""
    lines = (line.lstrip().lstrip("0123456789").lstrip("→|:").strip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith(_COMMENTS)]


def names_of_tests(text: str) -> list[str]:
    return [name or title for name, title in re.findall(_NAMES, "\n".join(live_lines(text)))]


def count_tests(text: str) -> int:
    return len(names_of_tests(text)) + sum(line.lstrip().startswith(_MARKS_A_TEST) for line in text.splitlines())


def skips_in(text: str) -> list[str]:
    """Each marker, as often as it stands in the text."""
    lines = [line.lstrip().lstrip("0123456789").lstrip("→|").strip()[:200] for line in text.splitlines()]
    likely = [line for line in lines if any(word in line.lower() for word in _SWITCHED_OFF)]
    opening = (re.match(_SKIP, line) for line in likely[:_MOST_ASSERTIONS] if not line.startswith(("assert", "expect")))
    found = [match[1] for match in opening if match]
    found += [marker for marker in _SKIPS for _ in range(min(text.count(marker), _MOST_ASSERTIONS))]
    return (
        found
        + [marker for line in lines for marker in _SKIP_OPENINGS if f"{line} ".startswith(marker)][:_MOST_ASSERTIONS]
    )


def literals_in(text: str) -> list[str]:
    return [literal.strip("'\"") for literal in re.findall(_LITERAL, text)]


def without_literals(text: str) -> str:
    return re.sub(r"0(?:, ?0)+", "0", re.sub(_LITERAL, "0", text))


def outline(text: str) -> list[list[str]]:
    """What is kept of a test file that was read: digests of its assertions, and its markers."""
    return [[digest(line)[:5] for line in assertions_in(text)[:_MOST_ASSERTIONS]], skips_in(text)[:_MOST_ASSERTIONS]]
