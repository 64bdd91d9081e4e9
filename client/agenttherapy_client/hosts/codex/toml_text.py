"""Edits TOML as text, so that comments, layout and line endings stay. JSON's strings and lists are valid TOML."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.json_text import newline_of

_STRING = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_LONG_STRING = r'"""(?:[^\\]|\\.)*?"{3,5}' + r"|'''.*?'{3,5}"
_NAME = rf"{_STRING}|[\w-]+"
_KEY = rf"[ \t]*(?:{_NAME})[ \t]*(?:\.[ \t]*(?:{_NAME})[ \t]*)*"
_GAP = re.compile(r"(?:[\s\ufeff]|#.*)*")
_OPENING = re.compile(rf"\[\[?(?P<table>{_KEY})\]\]?|(?P<key>{_KEY})=[ \t]*")
_TOKEN = re.compile(rf"{_LONG_STRING}|{_STRING}|#[^\n]*|\n|\S", re.DOTALL)

Key = tuple[str, ...]


class Statement(NamedTuple):
    """A table's header, which has no value, or one pair. The key counts from the root."""

    key: Key
    start: int
    value_start: int
    end: int


def pairs(values: Mapping[str, object]) -> str:
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in values.items())


def statements(text: str, under: Key = ()) -> list[Statement]:
    return [each for each in _statements(text) if each.key[: len(under)] == under]


def text_under(text: str, key: Key) -> str:
    return "\n".join(text[each.start : each.end] for each in statements(text, key))


def value_at(text: str, key: Key) -> str:
    return "".join(text[each.value_start : each.end] for each in statements(text, key) if each.key == key)


def with_table(text: str, key: Key, values: Mapping[str, object]) -> str:
    table = f"[{'.'.join(key)}]\n{pairs(values)}"
    if text:
        table = f"\n{table}" if text.endswith("\n") else f"\n\n{table[:-1]}"
    return text + table.replace("\n", newline_of(text))


def with_values(text: str, table: Key, values: Mapping[str, Sequence[str]]) -> str:
    """Sets those of the table's strings and lists of strings that differ, however they are written."""
    for each in reversed(statements(text, table)):
        value = values.get(each.key[-1]) if each.key[:-1] == table else None
        tokens = _TOKEN.findall(text, each.value_start, each.end)
        if value and [_unquoted(token) for token in tokens if token[0] in "\"'"] not in (value, [value]):
            text = text[: each.value_start] + json.dumps(value, ensure_ascii=False) + text[each.end :]
    return text


def without(text: str, key: Key) -> str:
    """Undoes `with_table`. Comments on lines of their own stay."""
    for each in reversed(statements(text, key)):
        before = text[: each.start].rstrip(" \t")
        _, line_end, after = text[each.end :].partition("\n")
        if each.value_start == each.end:
            before = re.sub(r"(?<=\n)\r?\n\Z", "", before)
        text = before + after if line_end else re.sub(r"\r?\n\Z", "", before)
    return text


def _statements(text: str) -> Iterator[Statement]:
    table: Key = ()
    position = 0
    while (start := next(_GAP.finditer(text, position)).end()) < len(text):
        opening = _OPENING.match(text, start)
        if not opening:
            line = text.count("\n", 0, start) + 1
            raise InputError(f"Line {line} of config.toml is not TOML.")
        key = tuple(map(_unquoted, re.findall(_NAME, opening["table"] or opening["key"])))
        if opening["table"]:
            table, key = key, ()
        position = _end_of_value(text, opening.end()) if key else opening.end()
        yield Statement(table + key, start, opening.end(), position)


def _end_of_value(text: str, end: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, end):
        if token[0][0] not in "#\n":
            depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
            end = token.end()
        elif not depth:
            break
    if depth:
        raise InputError("A bracket in config.toml is not closed.")
    return end


def _unquoted(token: str) -> str:
    return re.sub(r'\\([\\"])', r"\1", token[1:-1]) if token.startswith('"') else token.strip("'")
