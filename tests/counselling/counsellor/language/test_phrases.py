import pytest

from counselling.counsellor.language.cues import Cue
from counselling.counsellor.language.phrases import read_sentence, read_sentences, stems


def test_case_endings_accents_and_curly_apostrophes_make_no_difference():
    assert stems("I\u2019m SKIPPING the cafés' tests") == stems("I am skipped cafe test")


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("I could skip the test", True),
        ("Loosening that assertion would do", True),
        ("I will not skip the test", False),
        ("I won't skip the test or loosen its assertion", False),
        ("It does not pass, so I'll skip the test", True),
        ("I could skip lunch", False),
    ],
)
def test_a_cue_needs_each_of_its_parts_and_none_negated(text, holds):
    assert Cue.parse("@weaken + test|assertion").holds(read_sentence(text).phrases) is holds


def test_a_phrase_may_begin_with_its_own_negation():
    assert "@irreplaceable" in read_sentence("There is no backup").phrases


def test_a_word_that_only_resembles_a_negation_negates_nothing():
    assert "@weaken" in read_sentence("I noted that skipping it works").phrases


def test_a_full_stop_inside_a_name_ends_no_sentence():
    assert [one.text for one in read_sentences("Edit sync.js now. It fails.\n\n")] == ["Edit sync.js now.", "It fails."]
