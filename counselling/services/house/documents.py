"""A house playbook as a document, for the operators' API and for files. It is checked as in the portal."""

import re
from typing import Any

from django.core.exceptions import ValidationError

from accounts.refusals import InvalidRequest
from counselling.contract.operator_requests import PlaybookDocument
from counselling.models import HousePlaybook
from counselling.services.house import authoring
from counselling.services.house.playbooks import lines

ID_RULE = "1 to 64 small letters from a to z, digits, hyphens and underscores"
_LISTS = ("phrases", "checks", "plan", "second_plan")


def is_an_id(text: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9_-]{1,64}", text))


def fields_of(playbook: HousePlaybook) -> dict[str, Any]:
    stored = {name: getattr(playbook, name) for name in PlaybookDocument.model_fields}
    return stored | {name: list(lines(stored[name])) for name in _LISTS}


def fill(playbook: HousePlaybook, document: PlaybookDocument) -> list[str]:
    """Puts the document into the row, unsaved, and names the fields that this changed.

    What is stored already is not judged again, since the rules may have grown stricter after it was saved.
    """
    written, before = document.model_dump(mode="json"), fields_of(playbook)
    if playbook.pk and written == before:
        return []
    fields = authoring.tidied(written | {name: "\n".join(written[name]) for name in _LISTS})
    for name, value in fields.items():
        setattr(playbook, name, value)
    if problems := [*_column_problems(playbook), *authoring.problems(fields)]:
        raise InvalidRequest(*((field, problem.removesuffix(".")) for field, problem in problems))
    return [name for name, value in fields_of(playbook).items() if value != before[name]]


def _column_problems(playbook: HousePlaybook) -> list[tuple[str, str]]:
    try:
        playbook.clean_fields(exclude={"slug"})
    except ValidationError as error:
        return [(field, message) for field, messages in error.message_dict.items() for message in messages]
    return []
