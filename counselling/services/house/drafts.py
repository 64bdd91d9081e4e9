"""A new house playbook's fields, filled in from a hand-over's answer for an operator to check."""

import re
import textwrap

from agenttherapy_client.safety.quoting import shorten
from counselling.contract.advice import MAX_SENTENCE
from counselling.models import Handover, Transcript
from counselling.services.house.playbooks import lines

# What the next agent's error would not share: times, ids, line numbers, private folders, and what was cut or redacted.
_VARYING = re.compile(
    r"\[REDACTED:\w+\]|\S*…"
    r"|\S*(?:\d{4}|\d[.:]\d|\w:\d|\d(?:ms|s)\b|(?=(?:[a-z]*\d){2})[a-z\d]{7}|/(?:tmp|home|Users)/)\S*",
    re.I,
)


def from_answer(handover: Handover) -> dict[str, str]:
    phrase = max((part.strip(" :,;-") for part in _VARYING.split(_failure_line(handover))), key=len)
    return {
        "title": shorten(phrase, 80),
        "phrases": phrase,
        "cause": handover.cause,
        "summary": "Another agent has met this before. The plan is what this service's operator answered then.",
        "plan": "\n".join(step for line in lines(handover.answer) for step in _steps(line)),
        "condition": "This plan does not get you past it.",
    }


def _failure_line(handover: Handover) -> str:
    """At the cap no session is stored, so it comes from an earlier one with the same failure."""
    same = Transcript.objects.filter(session__key=handover.key_id, session__failure_hash=handover.failure_hash)
    return same.order_by("-created_at").values_list("failure_line", flat=True).first() or ""


def _steps(line: str) -> list[str]:
    """A paragraph that is too long for one step is parted between sentences, where it can be."""
    steps: list[str] = []
    for sentence in re.split(r"(?<=[.!?]) +", line):
        if steps and len(steps[-1]) + len(sentence) < MAX_SENTENCE:
            steps[-1] += f" {sentence}"
        else:
            steps += textwrap.wrap(sentence, MAX_SENTENCE, break_on_hyphens=False)
    return steps
