"""Edits JSON as people keep it: comments, trailing commas, layout and line endings stay wherever the value does."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/|\A\ufeff)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_TOKEN = re.compile(r"[^\s:,]")
_value_at = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    value: Any
    start: int
    value_start: int
    end: int


def parse(text: str) -> Any:
    return json.loads(_plain(text).rstrip() or "{}")


def has_comments(text: str) -> bool:
    return bool(_comments(text.removeprefix("\ufeff")))


def rewritten(text: str, wanted: Any) -> str:
    """The text with the fewest edits that give it this value. Taking a member out undoes putting it in."""
    if not _plain(text).strip():
        newline = newline_of(text)
        text += f"{newline if has_comments(text) and not text.endswith(newline) else ''}{{}}{newline}"
    while (found := parse(text)) != wanted:
        document = _Document(text)
        text = document.edit(document.token_from(0), found, wanted)
    return text


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], text)


def _plain(text: str) -> str:
    """Strict JSON in which everything stands where it does in the text."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _comments(text: str) -> list[str]:
    return list(filter(None, _COMMENT.findall(text)))


class _Document:
    def __init__(self, text: str) -> None:
        self.text, self.newline = text, newline_of(text)
        self.code = _blanked(_COMMENT, text)
        self.plain = _blanked(_TRAILING_COMMA, self.code)
        indented = re.search(r'(?m)^([ \t]+)"', text.removeprefix("\ufeff"))
        self.unit = indented[1] if indented else "  "

    def token_from(self, position: int) -> int:
        return next(_TOKEN.finditer(self.plain, position)).start()

    def edit(self, start: int, old: Any, new: Any) -> str:
        """Makes one edit to the value at `start`, which brings it nearer to `new`."""
        if type(old) is not type(new) or not isinstance(old, dict | list):
            return (
                self.text[:start] + json.dumps(new, ensure_ascii=False) + self.text[_value_at(self.plain, start)[1] :]
            )
        members, close = self._members(start)
        wanted = new if isinstance(new, dict) else dict(enumerate(new))
        if surplus := [member for member in members if member.key not in wanted]:
            if isinstance(new, list):
                surplus = [member for member in members if member.value not in new] or surplus
            return self._without(surplus[-1], start, is_alone=len(members) == 1)
        present = {member.key: member for member in members}
        for key, member in present.items():
            if [member.value] != [wanted[key]]:  # in lists, so that NaN equals itself
                return self.edit(member.value_start, member.value, wanted[key])
        key = next(key for key in wanted if key not in present)
        return self._with(key, wanted[key], members, start, close)

    def _members(self, start: int) -> tuple[list[_Member], int]:
        members: list[_Member] = []
        position = self.token_from(start + 1)
        while self.plain[position] not in "}]":
            key, value_start = len(members), position
            if self.plain[start] == "{":
                key, key_end = _value_at(self.plain, position)
                value_start = self.token_from(key_end)
            value, end = _value_at(self.plain, value_start)
            members.append(_Member(key, value, position, value_start, end))
            position = self.token_from(end)
        return members, position

    def _margin(self, position: int) -> str:
        """A new line, indented like the one that holds this position."""
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return self.newline + line[: len(line) - len(line.lstrip(" \t"))]

    def _with(self, key: str | int, value: Any, members: list[_Member], start: int, close: int) -> str:
        text, at = self.text, len(self.text[:close].rstrip())
        label = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
        margin = self._margin(start) + self.unit
        if members and "\n" in text[start : members[-1].start]:
            margin = self._margin(members[-1].start)
        if members and "\n" not in text[start:close]:
            entry = f" {label}{json.dumps(value, ensure_ascii=False)}"
        else:
            entry = f"\n{label}{json.dumps(value, ensure_ascii=False, indent=self.unit)}".replace("\n", margin)
        if not members:
            return text[:at] + entry + self._margin(start) + text[at:]
        end = members[-1].end
        if "," in self.code[end:close]:
            return f"{text[:at]}{entry},{text[at:]}"
        return f"{text[:end]},{text[end:at]}{entry}{text[at:]}"

    def _without(self, member: _Member, start: int, *, is_alone: bool) -> str:
        """Comments are the user's even inside a member of ours, so they stay."""
        text, margin = self.text, self._margin(member.start)
        before, after = text[: member.start].rstrip(), text[member.end :]
        follows_comment = not self.code[len(before) - 1].strip() and _comments(before)[-1].startswith("//")
        next_comma = self.code.find(",", member.end, self.token_from(member.end))
        if next_comma >= 0:
            after = text[member.end : next_comma] + text[next_comma + 1 :]
        elif not is_alone:
            comma = self.code.rindex(",", start, member.start)
            before = before[:comma] + before[comma + 1 :]
        if is_alone:
            after = after.removeprefix(self._margin(start))
        comments = "".join(margin + comment for comment in _comments(text[member.start : member.end]))
        would_hide_code = (comments or follows_comment) and not after.lstrip(" \t").startswith(("\r", "\n"))
        return before + comments + (self._margin(start) if would_hide_code else "") + after
