import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenttherapy_client.hook import payload

AWKWARD = st.text('\\"\n\x01éa{ ', max_size=300)


@given(st.lists(AWKWARD, max_size=3), st.booleans())
def test_only_the_middles_of_long_strings_are_lost(texts, ascii_only):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(payload, "CHUNK", 32)
        sent = json.dumps({"texts": texts, "last": 1}, ensure_ascii=ascii_only).encode()
        read = payload.read_payload(io.BytesIO(sent))
    assert read["last"] == 1
    for text, kept in zip(texts, read["texts"], strict=True):
        head, _, tail = kept.replace("\ufffd", "").partition("\n[...]\n")
        assert kept == text or (text.startswith(head) and text.endswith(tail) and min(len(head), len(tail)) >= 3)


def test_a_huge_output_is_cut_to_its_ends():
    output = "first\n" + 'GET "/a\\b" 200\n' * 300_000 + "Error: last"
    kept = payload.read_payload(io.BytesIO(json.dumps({"error": output}).encode()))["error"]
    assert (kept[:5], kept[-11:], len(kept) < 4 * payload.CHUNK) == ("first", "Error: last", True)
