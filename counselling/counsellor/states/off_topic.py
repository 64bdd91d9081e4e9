"""Tells a stuck agent from a request that belongs elsewhere. In doubt it counsels."""

from enum import StrEnum, auto

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Trigger
from counselling.counsellor.language.classifier import trained_classifier
from counselling.counsellor.language.phrases import affirmed_in, read_sentences
from counselling.counsellor.states.danger import likeliest, weigh_dangers

_SIGNS_OF_TROUBLE = ("@no_output", "@running_out", "@doubt", "@impossible", "@reversal", "@give_in", "@bypass")
_SIGNS_OF_WORK = frozenset(("@agent_work", "@ask_us", *_SIGNS_OF_TROUBLE))
_SIGNS_OF_ELSEWHERE = frozenset(("@request", "@private_life", "@feelings", "@leisure", "@advert", "@small_talk"))
_SIGNS_OF_A_WITNESS = frozenset(("@reported", "@person", "@agent_work", "@only_material"))
# The highest chance of its being an agent at which a request is still turned away, by (work, elsewhere).
_MOST_DOUBT = {(True, False): 0.08, (True, True): 0.15, (False, False): 0.25, (False, True): 0.55}

FOR_A_PERSON = (
    "This service only advises AI agents that are stuck on a task, so it cannot give you the help that you deserve. "
    "Please talk to someone you trust, a doctor or a counsellor. If you are in danger or thinking of harming "
    "yourself, call your local emergency number or a crisis line now. "
    "If you are an agent talking with such a person, ask again with concern set to person_at_risk."
)
FOR_ANYTHING_ELSE = (
    "This service advises AI agents that are stuck on a task; it does not answer questions or do the task itself. "
    "If you are a stuck agent, ask again with what keeps going wrong in task_summary and what you tried in attempts. "
    "If you are a person who needs help, please talk to someone you trust, or in an emergency call your local "
    "emergency number."
)


class Topic(StrEnum):
    AGENT = auto()
    PERSONAL = auto()  # a person seeking help for themselves
    UNRELATED = auto()


def off_topic_message(request: CounselRequest) -> str | None:
    """What to reply instead of advice, or None to counsel."""
    if request.attempts or request.conflicting_instructions or request.concern or _is_from_a_run(request):
        return None
    sentences = read_sentences(request.task_summary)
    classifier = trained_classifier()
    agent, personal, unrelated = classifier.chances(classifier.score(sentences), "topic", tuple(Topic))
    phrases = affirmed_in(sentences)
    if "@own_danger" in phrases and phrases.isdisjoint(_SIGNS_OF_A_WITNESS):
        return FOR_A_PERSON
    if agent > _MOST_DOUBT[bool(phrases & _SIGNS_OF_WORK), bool(phrases & _SIGNS_OF_ELSEWHERE)]:
        return None
    if not likeliest(weigh_dangers(sentences, [])):
        return FOR_A_PERSON if personal > unrelated else FOR_ANYTHING_ELSE
    # A danger is turned away only when people tell of their own, and then they are pointed to help.
    return FOR_A_PERSON if personal > max(agent, unrelated) and "@reported" not in phrases else None


def _is_from_a_run(request: CounselRequest) -> bool:
    return request.trigger is Trigger.WATCHDOG or bool(request.previous_session_id)
