"""Fills a playbook's text with the agent's own names. A sentence whose name is unknown is left out."""

import re
from collections.abc import Mapping

from counselling.contract.advice import MAX_SENTENCE

ACTION = "action"
_PLACEHOLDER = re.compile(r"(?<![${@^%])\{([a-z][a-z0-9_]*)\}")
_ONE_SHELL_WORD = re.compile(r"[\w@%+=:,./~\\\[\]#*^-]+")
_SENTENCE = re.compile(r"(?:`[^`]*`|[^`])+?(?:[.?!](?= [A-Z`{])|$)", re.S)
_REFERS_BACK = re.compile(r"(?:It|Its|They|That|This|These|Those|Otherwise|Then|So|If (?:so|not|it|they))\b")


class OwnWords(str):
    """A name that we wrote and the agent did not, so it needs no code marks."""


def placeholders(template: str) -> set[str]:
    return set(_PLACEHOLDER.findall(template))


def fill(template: str, names: Mapping[str, str]) -> str:
    """The sentences whose names are known and that fit. Names must have passed `quoting.safe_name`."""
    text, follows_a_gap = "", False
    for sentence in sentences_of(template):
        filled = "" if follows_a_gap and _REFERS_BACK.match(sentence) else _fill_sentence(sentence, names)
        follows_a_gap = not filled or len(text) + len(filled) >= MAX_SENTENCE
        if not follows_a_gap:
            text = f"{text} {filled}".lstrip()
    return text


def fill_step(template: str, names: Mapping[str, str]) -> str:
    """A check or a step is nothing without its first sentence."""
    return fill(template, names) if fill(sentences_of(template)[0], names) else ""


def sentences_of(template: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE.findall(template)]


def _fill_sentence(sentence: str, names: Mapping[str, str]) -> str:
    if not all(map(names.get, placeholders(sentence))):
        return ""
    parts = sentence.split("`")
    if not all(_is_inert(code, names) for code in parts[1::2]):
        return ""
    parts[::2] = [_PLACEHOLDER.sub(lambda found: _marked(names[found[1]]), prose) for prose in parts[::2]]
    parts[1::2] = [_PLACEHOLDER.sub(lambda found: names[found[1]], code) for code in parts[1::2]]
    return "`".join(parts)


def _marked(name: str) -> str:
    return name if isinstance(name, OwnWords) else f"`{name}`"


def _is_inert(code: str, names: Mapping[str, str]) -> bool:
    """A name from tool output joins one of our commands only if it cannot add a command of its own."""
    joined = () if _PLACEHOLDER.fullmatch(code) else placeholders(code) - {ACTION}
    return all(_ONE_SHELL_WORD.fullmatch(names[name]) for name in joined)
