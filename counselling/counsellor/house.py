"""A team's own playbooks, which come before the built-in ones."""

from collections.abc import Sequence

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import AttemptOutcome
from counselling.counsellor.brief import HousePlaybook
from counselling.counsellor.evidence import Evidence


def house_playbook_matches(phrases: Sequence[str], request: CounselRequest) -> bool:
    return _longest_phrase(phrases, _open_text(request)) > 0


def choose_house_playbook(
    playbooks: Sequence[HousePlaybook], request: CounselRequest, evidence: Evidence
) -> HousePlaybook | None:
    """One that knows the latest failure comes first; then the one with the longest phrase."""
    if not playbooks:
        return None
    text = _open_text(request)
    latest = _folded(evidence.latest.attempt.result_detail) if evidence.latest else ""
    return max(
        (playbook for playbook in playbooks if _longest_phrase(playbook.phrases, text)),
        key=lambda playbook: (_longest_phrase(playbook.phrases, latest), _longest_phrase(playbook.phrases, text)),
        default=None,
    )


def _longest_phrase(phrases: Sequence[str], text: str) -> int:
    return max((len(phrase) for phrase in map(_folded, phrases) if phrase in text), default=0)


def _open_text(request: CounselRequest) -> str:
    """All but the steps that are behind the agent: those that succeeded, and failures of an action that later did."""
    last_success = {each.action: at for at, each in enumerate(request.attempts) if each.outcome is AttemptOutcome.OK}
    standing = (each for at, each in enumerate(request.attempts) if at > last_success.get(each.action, -1))
    attempts = (text for attempt in standing for text in (attempt.action, attempt.result_detail))
    instructions = (instruction.text for instruction in request.conflicting_instructions)
    return "\n".join(map(_folded, (request.task_summary, *attempts, *instructions)))


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
