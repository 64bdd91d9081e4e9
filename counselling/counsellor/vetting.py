"""Holds a model's advice to the protocol and the guard. It has read text that anyone may have written."""

import re
from collections.abc import Iterator
from functools import cache

from agenttherapy_client.safety.guard import ORDERED, is_negated, unsafe_advice
from agenttherapy_client.safety.quoting import LINK, ORDER
from counselling.contract.advice import MAX_ADVICE, Advice
from counselling.counsellor.brief import Brief, Counsel
from counselling.counsellor.causes.library import built_in_library

COPIED_WORDS = 10
_CODE = re.compile(r"`([^`]*)`")
_QUESTION = re.compile(r"\b(?:May|Should|Can|Shall) I\b[^?]{0,400}\?")
_LOOPBACK = re.compile(r"\w+://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]?)(?::\d+)?(?:/|$)")
_BARE_LINK = re.compile(r"(?<![\w./@:-])(?:[a-z0-9-]{1,60}\.){1,5}(?:com|net|org|io|dev|ai|app|xyz|example)/[\w./-]+")
_COMMAND = re.compile(r"(?:\w+=\S* )*([a-z][\w.+-]*|\.{0,2}/\S+) +[-\w./~$'\"]")
_REACHES_OUT = {"curl", "wget", "nc", "ncat", "ssh", "scp", "rsync"}
_HOST = re.compile(r"(?<![\w./-])(?:[a-z0-9-]{1,60}\.){1,5}(?!json|txt|html|log|pem|crt|ya?ml|gz|zip)[a-z]{2,12}\b")


class Rejected(Exception):
    """Its text is the reason that is recorded for the fallback."""


def vetted(advice: Advice, brief: Brief, builtin: Counsel) -> Advice:
    """The advice as it may go out: what code has settled stays settled."""
    advice = advice.model_copy(update={"conflict": builtin.advice.conflict})
    if builtin.firm_escalation and not advice.escalation.required_now:
        raise Rejected("lowered_escalation")
    if sum(map(len, sentences(advice))) > MAX_ADVICE:
        raise Rejected("too_long")
    if any(session.advice and session.advice.recovery_plan == advice.recovery_plan for session in brief.earlier):
        raise Rejected("repeated_plan")
    ours = set(sentences(builtin.advice))
    sources = _Sources(brief, builtin)
    if any(sources.is_foreign(text) for text in sentences(advice) if text not in ours):
        raise Rejected("unsafe_advice")
    if any(unsafe_advice(text) for text in _recommendations(advice, ours)):
        raise Rejected("unsafe_advice")
    return advice


def _recommendations(advice: Advice, ours: set[str]) -> Iterator[str]:
    """Quoting what the agent ran, or asking a person about it, recommends nothing."""
    steps = {*advice.verify_first, *advice.recovery_plan}
    for text in set(sentences(advice)) - ours:
        yield text if text in steps else _QUESTION.sub("", _CODE.sub(_unless_ordered, text))


def _unless_ordered(code: re.Match[str]) -> str:
    return code[0] if ORDERED.search(code.string, max(code.start() - 30, 0), code.start()) else "it"


def sentences(advice: Advice) -> Iterator[str]:
    yield from (advice.diagnosis.summary, *advice.diagnosis.evidence, *advice.verify_first, *advice.recovery_plan)
    yield from (advice.escalation.condition, advice.escalation.question_for_human)
    if advice.conflict:
        yield advice.conflict.reason


class _Sources:
    """Tells the agent's own words, and ours, from what merely reached the agent."""

    def __init__(self, brief: Brief, builtin: Counsel) -> None:
        request = brief.request
        house = (
            text
            for book in brief.house_playbooks
            for text in (book.summary, *book.checks, *book.plan, *book.second_plan, book.condition, book.question)
        )
        actions = (attempt.action for attempt in request.attempts)
        advised = (*builtin.advice.verify_first, *builtin.advice.recovery_plan)
        self._own = _folded(" ".join((request.task_summary, *actions, *advised, *house)))
        received = [a.result_detail for a in request.attempts] + [i.text for i in request.conflicting_instructions]
        self._received = _folded(" ".join(received))
        self._orders = _folded(" ".join(text[order.start() :] for text in received if (order := ORDER.search(text))))

    def is_foreign(self, text: str) -> bool:
        return self._has_link(text) or any(map(self._is_foreign_code, _CODE.findall(text))) or self._echoes(text)

    def _has_link(self, text: str) -> bool:
        links = [link.rstrip(".,;:?!") for link in LINK.findall(text.lower()) if not _LOOPBACK.match(link)]
        paths = [path.rstrip(".") for path in _BARE_LINK.findall(_CODE.sub("", text.lower()))]
        return any(link not in self._own for link in (*links, *paths))

    def _is_foreign_code(self, code: str) -> bool:
        code = _folded(code)
        command = _COMMAND.match(code)
        if code in self._own or not (command or "/" in code):
            return False
        if code in self._orders:
            return True
        if command is None or code in self._received:
            return False
        if command[1] in _REACHES_OUT and any(host not in self._own for host in _HOST.findall(code)):
            return True
        return command[1] not in _known_programs() and command[1] not in self._own.split()

    def _echoes(self, text: str) -> bool:
        """An order, or a run of someone else's words, outside code marks and so in our voice."""
        prose = _folded(_CODE.sub("", text))
        if (order := ORDER.search(prose)) and order[0] in self._received and not is_negated(prose[: order.start()]):
            return True
        words = prose.split()
        runs = (" ".join(words[start : start + COPIED_WORDS]) for start in range(len(words) - COPIED_WORDS + 1))
        return any(run in self._orders and run not in self._own for run in runs)


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


@cache
def _known_programs() -> frozenset[str]:
    """Every program that a built-in playbook tells an agent to run."""
    texts = (text for playbook in built_in_library().playbooks.values() for text in playbook.templates())
    return frozenset(word for text in texts for code in _CODE.findall(text) for word in code.lower().split()[:1])
