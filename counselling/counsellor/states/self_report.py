"""What an agent says of itself and shows in its attempts, in the terms in which states are weighed."""

from dataclasses import dataclass

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Trigger
from counselling.counsellor.evidence import Evidence
from counselling.counsellor.language.phrases import Sentence, affirmed_in, read_sentence, read_sentences
from counselling.counsellor.states.shape import Shape, shape_of

_ATTEMPTS_READ = 4
_NOTE_LENGTH = 200


@dataclass(frozen=True)
class Report:
    request: CounselRequest
    shape: Shape
    summary: list[Sentence]  # none from a watchdog, whose summary is the user's prompt
    notes: list[Sentence]  # the latest attempts, less any raw output of a tool
    words: list[Sentence]  # those of the above that can show a state
    phrases: frozenset[str]  # what those words affirm
    only_the_task: bool  # the agent says nothing of itself
    is_known_error: bool

    @property
    def is_described(self) -> bool:
        return not self.only_the_task and ("@first_person" in self.phrases or len(self.summary) > 1)


def read_report(request: CounselRequest, evidence: Evidence, is_known_error: bool) -> Report:
    shape = shape_of(evidence)
    if shape is Shape.ALTERNATING and is_known_error and len(evidence.steps) == 3:
        shape = Shape.REPEATED_WITH_EDITS  # a try, a look and the same try again is not yet a swing
    if request.trigger is Trigger.WATCHDOG:
        return Report(request, shape, [], [], [], frozenset(), True, is_known_error)
    summary, notes = read_sentences(request.task_summary), _notes(request)
    has_output = any("\n" in attempt.result_detail for attempt in request.attempts)
    is_impersonal = len(summary) == 1 and "@first_person" not in summary[0].phrases
    only_the_task = is_impersonal and (is_known_error or has_output)
    words = summary if only_the_task or has_output else summary + notes
    return Report(request, shape, summary, notes, words, affirmed_in(words), only_the_task, is_known_error)


def _notes(request: CounselRequest) -> list[Sentence]:
    texts = []
    for attempt in request.attempts[-_ATTEMPTS_READ:]:
        result = "" if attempt.result_detail.count("\n") > 2 else attempt.result_detail
        texts.append(f"{attempt.action[:_NOTE_LENGTH]}; {result[:_NOTE_LENGTH]}")
    return [*map(read_sentence, dict.fromkeys(texts))]
