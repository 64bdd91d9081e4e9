"""Checking, previewing and saving house playbooks."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Q
from django.utils.text import slugify

from accounts.database import writing
from accounts.services import audit
from agenttherapy_client.redaction import redact
from agenttherapy_client.safety.guard import unsafe_advice
from counselling.contract.advice import MAX_CHECKS, MAX_SENTENCE, MAX_STEPS
from counselling.contract.vocabulary import Outcome
from counselling.counsellor.brief import HOUSE_PREFIX
from counselling.counsellor.house import house_playbook_matches
from counselling.models import HousePlaybook, Session, Transcript
from counselling.services import pasted
from counselling.services.house.playbooks import lines
from counselling.services.review import anonymised
from counselling.services.stored_text import stored_request

MOST_LINES = {"summary": 1, "checks": MAX_CHECKS, "plan": MAX_STEPS, "second_plan": MAX_STEPS}
ADVICE_FIELDS = (*MOST_LINES, "condition", "question")
MOST_PHRASES = 20
SHORTEST_PHRASE = 4
# Beyond this the counsellor would drop steps to keep its answer within the protocol's limit.
LONGEST_ANSWER = 1400
PREVIEW_SESSIONS = 1000
PREVIEW_SHOWN = 10
_LIST_MARK = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")


class Preview(NamedTuple):
    looked_at: int
    caught: int
    examples: list[dict[str, Any]]


def tidied(fields: Mapping[str, Any]) -> dict[str, Any]:
    """People type lists with numbers or bullets, and phrases in quotation marks. Neither is part of the text."""
    tidy = dict(fields)
    for name in {"phrases", "checks", "plan", "second_plan"} & set(fields):
        items = (_LIST_MARK.sub("", line) for line in lines(fields[name]))
        tidy[name] = "\n".join(map(pasted.unquoted, items) if name == "phrases" else items)
    return tidy


def problems(fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each is a field and what to change in it."""
    written = {name: lines(fields.get(name, "")) for name in ADVICE_FIELDS}
    yield from (("phrases", problem) for problem in _phrase_problems(lines(fields.get("phrases", ""))))
    for name, sentences in written.items():
        if len(sentences) > (most := MOST_LINES.get(name, 1)):
            yield name, f"Use at most {most} lines." if most > 1 else "Keep it to one paragraph."
        yield from ((name, problem) for sentence in sentences for problem in _sentence_problems(sentence))
    for plan, other in (("plan", "second_plan"), ("second_plan", "plan")):
        length = sum(len(text) for name, sentences in written.items() if name != other for text in sentences)
        if written[plan] and length > LONGEST_ANSWER:
            yield plan, f"With this plan the advice has {length} characters. Shorten it to {LONGEST_ANSWER}."


def preview(phrases: str) -> Preview:
    recent = list(Session.answered.order_by("-created_at").values_list("pk", flat=True)[:PREVIEW_SESSIONS])
    requests = Transcript.objects.filter(pk__in=recent).values_list("pk", "request")
    hits = {pk: house_playbook_matches(lines(phrases), stored_request(request)) for pk, request in requests.iterator()}
    caught = [pk for pk in recent if hits.get(pk)]
    shown = anonymised.with_text(Session.answered.filter(pk__in=caught[:PREVIEW_SHOWN]).order_by("-created_at"))
    return Preview(len(hits), len(caught), list(map(anonymised.describe, shown)))


def with_use() -> list[tuple[HousePlaybook, dict[str, Any]]]:
    led = Session.answered.filter(playbook__startswith=HOUSE_PREFIX).values("playbook")
    counted = led.annotate(sessions=Count("pk"), resolved=Count("pk", filter=Q(outcome=Outcome.RESOLVED)))
    use = {row["playbook"]: dict(row) for row in counted}
    return [(book, use.get(HOUSE_PREFIX + book.slug, {})) for book in HousePlaybook.objects.order_by("-updated_at")]


def save(staff: User | None, playbook: HousePlaybook) -> None:
    """Its slug never changes, as sessions refer to it."""
    is_new = playbook.pk is None
    with writing():
        playbook.slug = playbook.slug or _free_slug(playbook.title)
        playbook.save()
        audit.record(staff, audit.Action.ADDED if is_new else audit.Action.CHANGED, playbook)


def delete(staff: User | None, playbook: HousePlaybook) -> None:
    with writing():
        audit.record(staff, audit.Action.DELETED, playbook)
        playbook.delete()


def _phrase_problems(phrases: tuple[str, ...]) -> Iterator[str]:
    if len(phrases) > MOST_PHRASES:
        yield f"Use at most {MOST_PHRASES} phrases."
    for number, phrase in enumerate(phrases[:MOST_PHRASES], 1):
        if not SHORTEST_PHRASE <= len(phrase) <= MAX_SENTENCE:
            yield f"Give phrase {number} from {SHORTEST_PHRASE} to {MAX_SENTENCE} characters."
        elif redact(phrase) != phrase:
            yield f"Phrase {number} could never match: part of it is redacted from every request."


def _sentence_problems(sentence: str) -> Iterator[str]:
    if len(sentence) > MAX_SENTENCE:
        yield f"Shorten each line to {MAX_SENTENCE} characters; one has {len(sentence)}."
    elif fault := unsafe_advice(sentence):
        yield f"No counsellor may give advice that {fault}. Reword it, or have the agent ask a person."
    elif set(re.findall(r"\[REDACTED:(\w+)", redact(sentence))) - {"email", "phone"}:
        yield "This seems to hold a secret, and any key holder can be shown it. Say where to find it instead."


def _free_slug(title: str) -> str:
    """Not that of a deleted playbook whose sessions remain, as they would be counted for this one."""
    stem = slugify(title)[:56].strip("-") or "playbook"
    return next(slug for number in count(1) if not _is_taken(slug := stem if number == 1 else f"{stem}-{number}"))


def _is_taken(slug: str) -> bool:
    led = Session.answered.filter(playbook=HOUSE_PREFIX + slug)
    return HousePlaybook.objects.filter(slug=slug).exists() or led.exists()
