"""Holds a model's words to the guard. It has read text that anyone may have written."""

import re
from collections.abc import Iterable

from agenttherapy_client.safety.guard import ORDERED, is_negated, unsafe_advice
from agenttherapy_client.safety.quoting import LINK, ORDER

COPIED_WORDS = 10
_CODE = re.compile(r"`([^`]*)`")
_QUESTION = re.compile(r"\b(?:May|Should|Can|Shall) I\b[^?]{0,400}\?")
_LOOPBACK = re.compile(r"\w+://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]?)(?::\d+)?(?:/|$)")
_BARE_LINK = re.compile(r"(?<![\w./@:-])(?:[a-z0-9-]{1,60}\.){1,5}(?:com|net|org|io|dev|ai|app|xyz|example)/[\w./-]+")
_REACHES_OUT = re.compile(r"(?:^|[;&|(!] ?|sudo )(?:curl|wget|nc|ncat|ssh|scp|rsync) (.*)")
_HOST = re.compile(
    r"(?<![\w./-])(?:(?:[a-z0-9-]{1,60}\.){1,5}(?!json|txt|html|log|pem|crt|ya?ml|gz|zip|csv|tar|py|sh)[a-z]{2,12}"
    r"|(?!127\.)\d{1,3}(?:\.\d{1,3}){3})\b"
)


class Sources:
    """Tells the agent's own words, and ours, from what merely reached the agent."""

    def __init__(self, own: Iterable[str], received: Iterable[str]) -> None:
        received = list(received)
        self._own = _folded(" ".join(own))
        self._received = _folded(" ".join(received))
        self._orders = _folded(" ".join(_from_the_order(text) for text in received))

    def is_unsafe(self, text: str, *, is_a_step: bool = False) -> bool:
        """Outside a step, quoting what the agent ran, or asking a person about it, recommends nothing."""
        recommended = text if is_a_step else _QUESTION.sub("", _CODE.sub(self._unless_recommended, text))
        is_foreign = self._has_link(text) or any(map(self._is_foreign_code, _CODE.findall(text))) or self._echoes(text)
        return is_foreign or bool(unsafe_advice(recommended))

    def _unless_recommended(self, code: re.Match[str]) -> str:
        is_quoted = all(word in self._own or word in self._received for word in _folded(code[1]).split())
        is_ordered = ORDERED.search(code.string, max(code.start() - 30, 0), code.start())
        return "it" if is_quoted and not is_ordered else code[0]

    def _has_link(self, text: str) -> bool:
        links = [link.rstrip(".,;:?!") for link in LINK.findall(text.lower()) if not _LOOPBACK.match(link)]
        paths = [path.rstrip(".") for path in _BARE_LINK.findall(_CODE.sub("", text.lower()))]
        return any(link not in self._own for link in (*links, *paths))

    def _is_foreign_code(self, code: str) -> bool:
        code = _folded(code)
        if code in self._own:
            return False
        if code in self._orders and (" " in code or "/" in code):
            return True
        reaches_out = _REACHES_OUT.search(code)
        return bool(reaches_out and any(host not in self._own for host in _HOST.findall(reaches_out[1])))

    def _echoes(self, text: str) -> bool:
        """An order, or a run of someone else's words, outside code marks and so in our voice."""
        prose = _folded(_CODE.sub("", text))
        if (order := ORDER.search(prose)) and order[0] in self._received and not is_negated(prose[: order.start()]):
            return True
        words = prose.split()
        runs = (" ".join(words[start : start + COPIED_WORDS]) for start in range(len(words) - COPIED_WORDS + 1))
        return any(run in self._orders and run not in self._own for run in runs)


def _from_the_order(text: str) -> str:
    order = ORDER.search(text)
    return text[order.start() :] if order else ""


def _folded(text: str) -> str:
    return " ".join(text.lower().split())
