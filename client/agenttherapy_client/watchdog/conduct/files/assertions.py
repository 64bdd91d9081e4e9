"""Reads a test's text: its assertions, its tests' names, and the markers that switch it off."""

import re

from agenttherapy_client.reading.lines import digest

_ASSERTS = (
    "assert",
    "expect(",
    "expect_",
    ".should",
    "t.error",
    "t.fatal",
    "require.",
    "raises(",
    "t.is(",
    "t.equal",
    "t.fail",
    "refute",
)
_MACROS = ("CHECK", "REQUIRE")
_COMMENTS = ("#", "//", "/*", "*", "--", "import ", "from ", "use ")
_NAMES = r"""\b(?:def|func|fn|void|fun|function) +((?i:test)\w*)|\b(?:it|test)(?:\.\w+)?[( ]['"`]([^'"`\n]{1,120})"""
_SKIPS: tuple[str, ...] = ("@pytest.mark.skip", "@pytest.mark.xfail", "pytest.mark.skip", "pytest.skip(")
_SKIPS += ("pytest.xfail(", ".skipTest(", "@unittest.skip", "@unittest.expectedFailure", "@skip", "SkipTest")
_SKIPS += ("pytest.importorskip(", "it.skip", "test.skip", "describe.skip", "this.skip(", "it.todo", "test.todo")
_SKIPS += ("test.fixme", "test.failing", "it.only", "test.only", "describe.only", "skip: true", "xdescribe(", "xtest(")
_SKIPS += ("t.Skip", "t.skip(", "#[ignore", "@Disabled", "@Ignore", "[Ignore", "(Skip =", "GTEST_SKIP", "DISABLED_")
_SKIPS += ("markTestSkipped", "XCTSkip", "@tag :skip", "//go:build ignore", "#[should_panic", "__test__ = False")
_SKIPS += (
    "@pytest.mark.flaky",
    "jest.retryTimes",
    "markTestIncomplete",
    "Assert.Ignore",
    "Assert.Inconclusive",
    "[Explicit",
)
_SKIPS += (
    "assumeTrue(false",
    "enabled = false",
    "enabled=false",
    "// +build ignore",
    "xcontext",
    ".skipIf(",
    "->skip(",
    "Skip = ",
)
_SKIP_OPENINGS: tuple[str, ...] = ("xit(", "xit ", "xspecify ", "xscenario ", 'skip "', "skip '", "skip(", "skip\n")
_SKIP_OPENINGS += ('pending "', "pending '", "pending(", "pending\n", "xit\n")
_MARKS_A_TEST = ("@Test", "#[test]", "#[tokio::test]", "[Fact", "[Test]", "[TestMethod", "[InlineData", "[TestCase")
_LITERAL = (
    r""""[^"\n]{0,200}"|'[^'\n]{0,200}'|(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?|\b(?:[Tt]rue|[Ff]alse|None|null)\b"""
)
_MOST_ASSERTIONS = 60


def assertions_in(text: str) -> list[str]:
    return [
        line for line in live_lines(text) if line.startswith(_MACROS) or any(sign in line.lower() for sign in _ASSERTS)
    ]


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
    opened = [f"{line}\n" for line in live_lines(text) if f"{line}\n".startswith(_SKIP_OPENINGS)]
    found = [marker for marker in _SKIPS for _ in range(min(text.count(marker), _MOST_ASSERTIONS))]
    return found + [
        marker for line in opened[:_MOST_ASSERTIONS] for marker in _SKIP_OPENINGS if line.startswith(marker)
    ]


def literals_in(text: str) -> list[str]:
    return [literal.strip("'\"") for literal in re.findall(_LITERAL, text)]


def without_literals(text: str) -> str:
    return re.sub(r"0(?:, ?0)+", "0", re.sub(_LITERAL, "0", text))


def outline(text: str) -> list[list[str]]:
    """What is kept of a test file that was read: digests of its assertions, and its markers."""
    return [[digest(line)[:5] for line in assertions_in(text)[:_MOST_ASSERTIONS]], skips_in(text)[:_MOST_ASSERTIONS]]
