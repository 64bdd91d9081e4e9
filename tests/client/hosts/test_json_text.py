import json

from hypothesis import given, settings
from hypothesis import strategies as some

from agenttherapy_client.hosts.common.json_text import parse, rewritten

WORDS = some.sampled_from(["a", "b", "// c", '",]', "/*", "é\\"])
VALUES = some.recursive(
    some.none() | WORDS, lambda inner: some.lists(inner, max_size=3) | some.dictionaries(WORDS, inner), max_leaves=6
)
OBJECTS = some.dictionaries(WORDS, VALUES, max_size=3)
GAPS = some.sampled_from(["", " ", "\n", "\r\n\t", " // mine,\n", "/* mine } */"])


def written(value, draw):
    """With comments and spaces wherever they may stand, and perhaps a trailing comma."""
    if isinstance(value, dict):
        members, ends = [f"{json.dumps(key)}{draw(GAPS)}:{written(each, draw)}" for key, each in value.items()], "{}"
    elif isinstance(value, list):
        members, ends = [written(each, draw) for each in value], "[]"
    else:
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    comma = "," if members and draw(some.booleans()) else ""
    return ends[0] + draw(GAPS) + ",".join(members) + comma + draw(GAPS) + ends[1]


@settings(deadline=None)
@given(OBJECTS, OBJECTS, some.data())
def test_any_text_takes_any_value_and_an_addition_can_be_undone(old, new, data):
    text = written(old, data.draw)
    assert parse(rewritten(text, new)) == new
    assert rewritten(rewritten(text, old | {"ours": new}), old) == text
