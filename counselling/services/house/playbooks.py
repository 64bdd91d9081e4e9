"""House playbooks, read on every request so that a change is live at once in every process."""

from counselling import models
from counselling.contract.vocabulary import Cause
from counselling.counsellor.brief import HousePlaybook


def active_playbooks() -> tuple[HousePlaybook, ...]:
    return tuple(map(for_counsellor, models.HousePlaybook.objects.filter(active=True).order_by("-updated_at")))


def for_counsellor(row: models.HousePlaybook) -> HousePlaybook:
    return HousePlaybook(
        slug=row.slug,
        phrases=lines(row.phrases),
        cause=Cause(row.cause),
        summary=row.summary,
        checks=lines(row.checks),
        plan=lines(row.plan),
        second_plan=lines(row.second_plan),
        escalate_now=row.escalate_now,
        condition=row.condition,
        question=row.question,
    )


def lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.splitlines())))
