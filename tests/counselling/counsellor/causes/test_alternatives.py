import re

import pytest

from counselling.counsellor.causes.alternatives import alternatives, without_look_arounds


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        ("refused|timed out", ["refused", "timed out"]),
        (r"\b(?:refused|timed out)\b", ["refused", "timed out"]),
        ("port (?:is|was) taken", ["port (?:is|was) taken"]),
        (r"a[|(]b\|c", [r"a[|(]b\|c"]),
        ("(?:is|was)? ok", ["(?:is|was)? ok"]),
    ],
)
def test_what_counts_as_an_alternative(pattern, texts):
    assert [text for text, _ in alternatives(re.compile(pattern))] == texts


def test_each_alternative_matches_alone():
    tried = [alone for _, alone in alternatives(re.compile(r"(?:jam|snap)\b|tear"))]
    assert [[bool(alone.search(text)) for alone in tried] for text in ("snap", "tear")] == [
        [False, True, False],
        [False, False, True],
    ]


def test_look_arounds_can_be_left_out():
    assert without_look_arounds(re.compile(r"(?<!no )jam(?!(?:my|s))")).search("no jams")
