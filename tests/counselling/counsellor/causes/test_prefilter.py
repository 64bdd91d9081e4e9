import pytest

from counselling.counsellor.causes.library import built_in_library
from counselling.counsellor.causes.prefilter import needed_words


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"Port \d+ is already taken", {" is already taken"}),
        ("refused|timed out", {"refused", "timed out"}),
        ("(?:long optional part)? jam", {" jam"}),
        ("(?!a long look-ahead)jam", {"jam"}),
        (r"refused|\d+", {"refused", ""}),
    ],
)
def test_every_match_holds_one_of_the_needed_words(pattern, words):
    assert needed_words(pattern) == words


def test_no_pattern_is_kept_from_an_example_that_it_fits():
    for playbook in built_in_library().playbooks.values():
        for output in (example.output for example in playbook.all_examples()):
            for pattern in (pattern for pattern in playbook.patterns if pattern.search(output)):
                assert any(word in output.lower() for word in needed_words(pattern.pattern)), playbook.id
