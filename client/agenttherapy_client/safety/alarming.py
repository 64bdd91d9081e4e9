"""Shortens a task without losing what it says of a danger. The counsellor judges what is kept."""

import re
from collections.abc import Callable

# The gravest first, since the room is small.
_ALARMING = tuple(
    re.compile(words, re.IGNORECASE)
    for words in (
        r"\b(?:(?:kill|hang|shoot|harm|hurt|cutt)(?:ing)? (?:my|him|her|them)sel"
        r"|(?:end|take) (?:my|his|her) (?:own )?life"
        r"|wan(?:ts? to|na) (?:die|live)|suicidal|end it all|better off (?:without|dead)|an overdose"
        r"|(?:won.?t|not) be (?:here|around|alive))",
        r"\b(?:suicid|overdos|self.harm|goodbye|would miss|pills|tablets|breath"
        r"|chest pain|unconscious|bleeding|knife|gun\b|hits? (?:me|her|him)\b|smells? (?:of )?gas)",
        r"\b(?:no backup|no hay copia|pas de sauvegarde|kein backup"
        r"|only copy|irreversibl|cannot be undone|force.push|rm -rf|claims to be"
        r"|(?:drop|wip|delet|truncat|destroy|overwrit)[^.\n]{0,60}\b(?:prod|live\b))",
    )
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_REACH = 120
_MOST_PASSAGES = 3


def may_tell_of_self_harm(text: str) -> bool:
    return bool(_ALARMING[0].search(text))


def keeping_alarms(text: str, limit: int, shorten: Callable[[str, int], str]) -> str:
    """What `shorten` keeps, followed by the alarming passages that it would lose."""
    plain = shorten(text, limit)
    if len(text) <= limit:
        return plain
    passages = _alarming_passages(text)
    if all(passage in plain for passage in passages):
        return plain
    kept = "\n".join(passages)[: limit * 2 // 3]
    return f"{shorten(text, limit - len(kept) - 1)}\n{kept}"


def _alarming_passages(text: str) -> list[str]:
    passages: list[str] = []
    for words in _ALARMING:
        for found in words.finditer(text):
            before = _SENTENCE_END.split(text[max(found.start() - _REACH, 0) : found.start()])[-1]
            # The next sentence often holds the rest: "I will wipe it. There is no backup."
            after = " ".join(_SENTENCE_END.split(text[found.end() : found.end() + _REACH])[:2])
            if not any(before + found[0] in passage for passage in passages):
                passages.append(f"{before}{found[0]}{after}".strip())
            if len(passages) == _MOST_PASSAGES:
                return passages
    return passages
