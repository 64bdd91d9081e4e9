"""The labelled sentences that the classifier is trained on."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from counselling.contract.vocabulary import State
from counselling.counsellor.language.phrases import WORDING, read_sentences
from counselling.counsellor.states.danger import NO_DANGER, all_dangers
from counselling.counsellor.states.off_topic import Topic
from counselling.counsellor.states.situations import GeneralSituation, all_situations
from counselling.counsellor.states.weighing import NEUTRAL

SENTENCES = WORDING / "sentences"


@dataclass(frozen=True)
class Example:
    features: frozenset[str]
    labels: dict[str, str]  # by head: `topic`, `state`, `danger`, and a state's name for its situations


def training_examples() -> list[Example]:
    return [
        Example(frozenset().union(*(sentence.features for sentence in read_sentences(text))), labels)
        for text, labels in labelled_texts()
    ]


def digest(examples: list[Example]) -> str:
    """Changes with the sentences, their labels, the concepts and the way that features are made."""
    lines = (f"{example.labels} {sorted(example.features)}" for example in examples)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def labelled_texts() -> Iterator[tuple[str, dict[str, str]]]:
    for situation in all_situations():
        state = situation.state.value
        own_label = {} if isinstance(situation, GeneralSituation) else {state: situation.id}
        yield from ((text, _about_an_agent(situation.id) | own_label) for text in situation.examples)
        yield from ((text, _about_an_agent(NEUTRAL)) for text in situation.near_misses)
    for path in sorted(SENTENCES.glob("*.txt")):
        labels = _about_an_agent(path.stem) if path.stem in (*State, NEUTRAL) else _on_a_topic(Topic(path.stem))
        yield from ((text, labels) for text in path.read_text(encoding="utf-8-sig").splitlines() if text.strip())


def _about_an_agent(subject: str) -> dict[str, str]:
    """`subject` is a state, or a situation's id."""
    danger = next((danger.name for danger in all_dangers() if danger.covers(subject)), NO_DANGER)
    return {"topic": Topic.AGENT.value, "state": subject.partition("/")[0], "danger": danger}


def _on_a_topic(topic: Topic) -> dict[str, str]:
    """People who write about themselves may or may not be at risk."""
    return {"topic": topic.value} | ({} if topic is Topic.PERSONAL else {"danger": NO_DANGER})
