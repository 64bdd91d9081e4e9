import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.refusals import InvalidRequest
from counselling.contract.parsing import parse
from counselling.contract.requests import AcceptRequest, CounselRequest, OutcomeRequest, RegisterRequest

CLEAN = {
    "task_summary": "Fix the build",
    "signature": "repeated_failure",
    "attempts": [{"action": "make", "outcome": "failed", "result_detail": "one\ntwo"}],
}
any_text = st.text(st.characters(exclude_categories=()), max_size=30)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | any_text,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["action", "outcome", "text", "framework", "other"]), inner)
    ),
    max_leaves=6,
)


def problems(body):
    with pytest.raises(InvalidRequest) as refusal:
        parse(CounselRequest, body)
    return {error["field"]: error["message"] for error in refusal.value.fields["errors"]}


@pytest.mark.parametrize(
    "untidy",
    [
        CLEAN | {"signature": " Repeated-Failure "},
        CLEAN | {"signature": "REPEATED FAILURE", "concern": None, "episode_id": "", "client": None, "other": 1},
        CLEAN | {"task_summary": "\x1b[1;31mFix\x1b[0m the\x00 build \ud83d"},
        CLEAN | {"attempts": [{"action": "make", "outcome": None, "result_detail": "one\r\ntwo\r\n"}]},
        CLEAN | {"attempts": json.dumps(CLEAN["attempts"]), "conflicting_instructions": "[]"},
        b"\xef\xbb\xbf" + json.dumps(CLEAN).encode(),
        json.dumps(CLEAN).encode("utf-16"),
        json.dumps(CLEAN).replace("\\n", "\n").encode(),
    ],
)
def test_untidy_input_reads_as_clean_input(untidy):
    assert parse(CounselRequest, untidy) == parse(CounselRequest, CLEAN)


@pytest.mark.parametrize(
    ("change", "field", "hint"),
    [
        ({"task_summary": " \x00"}, "task_summary", "blank"),
        ({"task_summary": None}, "task_summary", "required"),
        ({"attempts": 7}, "attempts", "list"),
        ({"attempts": [{"action": "a", "outcome": "meh"}]}, "attempts.0.outcome", "'partial'"),
        ({"conflicting_instructions": [{"text": "a"}] * 6}, "conflicting_instructions", "5"),
        ({"episode_id": "e" * 1001}, "episode_id", "1000"),
        ({"concern": "sad"}, "concern", "'giving_up'"),
    ],
)
def test_an_error_names_the_field_and_the_limit(change, field, hint):
    assert hint in problems(CLEAN | change)[field]


@pytest.mark.parametrize("raw", [b"", b"{", b"[]", b"null", b"\xff\xfe{", b"\x80", b"[" * 100_000, b"9" * 5000])
def test_what_is_no_json_object(raw):
    assert list(problems(raw)) == ["body"]


@given(label=any_json)
def test_labels_are_never_refused(label):
    request = parse(CounselRequest, CLEAN | {"domain": label, "client": label, "previous_session_id": label})
    assert len(request.redacted().domain) <= 64


@given(text=any_text)
def test_any_text_is_cleaned_until_a_database_can_store_it(text):
    cleaned = parse(CounselRequest, json.dumps({"task_summary": f"x{text}"}).encode()).task_summary
    assert b"\x00" not in cleaned.encode()


@given(data=st.data(), model=st.sampled_from([CounselRequest, RegisterRequest, AcceptRequest, OutcomeRequest]))
def test_any_body_is_read_or_refused_with_a_reason(data, model):
    fields = st.dictionaries(st.sampled_from(sorted(model.model_fields)), any_json, max_size=3)
    raw = data.draw(st.binary(max_size=20) | fields.map(lambda some: json.dumps(CLEAN | some).encode()))
    try:
        result = parse(model, raw).model_dump_json()
    except InvalidRequest as refusal:
        result = json.dumps(refusal.fields["errors"][0], ensure_ascii=False)
    assert result.encode()
