"""Turns prose into stems and phrases, knowing which of them are negated."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, combinations, pairwise

from counselling.counsellor.playbook import KNOWLEDGE

WORDING = KNOWLEDGE / "wording"
CONCEPTS = WORDING / "concepts.toml"
LONGEST_PHRASE = 4

_SENTENCE_END = re.compile(r"(?<=[.!?])['\")]?\s+|[\n\u3002]")
# Chinese and Japanese have no spaces, so each character is a word and each pair a phrase.
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]{1,30}|\d+|[,;:?%()]")
_CONTRACTION = re.compile(r"\b(?:can't|can not|won't)|n't\b|'(?:m|ve|ll|re|d|s)\b")
_SPELLED_OUT = {"can't": "cannot", "can not": "cannot", "won't": "will not", "n't": " not"}
_SPELLED_OUT |= {"'m": " am", "'ve": " have", "'ll": " will", "'re": " are", "'d": " would", "'s": ""}
_ACCENT = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|(?<![su])s)$")
_ARTICLES = frozenset(("a", "an", "the"))
_LITTLE_WORDS = frozenset(("not", "can", "her", "but", "past"))  # "noted" must not become "not"
_NEGATION_REACH = {"not": 6, "never": 6, "nor": 4, "without": 2, "no": 2, "nothing": 2}
_ENDS_NEGATION = frozenset((",", ";", ":", "(", ")", "but", "so", "and", "yet", "though", "becaus", "unless", "if"))


@dataclass(frozen=True)
class Sentence:
    text: str
    features: frozenset[str]  # what the classifier sees
    phrases: frozenset[str]  # the phrases and @concepts that it affirms
    denied: frozenset[str]  # and those that it negates


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    if word.isdigit():
        return word if word in ("0", "1") else "2"
    root = _root(word.replace("iz", "is"))
    return word if root in _LITTLE_WORDS else root


def _root(word: str) -> str:
    root = _ENDING.sub("", word)
    if len(root) > 3 and (root[-1] == "e" or (root[-1] == root[-2] and root[-1] != "s")):
        return root[:-1]
    return root[:-1] + "i" if len(root) > 2 and root[-1] == "y" else root


def stems(text: str) -> list[str]:
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text.lower())).replace("\u2019", "'")
    spelled_out = _CONTRACTION.sub(lambda found: _SPELLED_OUT[found[0]], plain)
    return [stem(word) for word in _TOKEN.findall(spelled_out) if word not in _ARTICLES]


def as_phrase(words: str) -> str:
    """A phrase from a knowledge file, in the form in which sentences hold it."""
    if words.startswith("@"):
        if words[1:] not in _concept_lists():
            raise ValueError(f"{words} is not in {CONCEPTS.name}")
        return words
    parts = stems(words)
    if not 1 <= len(parts) <= LONGEST_PHRASE:
        raise ValueError(f"'{words}' must be 1 to {LONGEST_PHRASE} words")
    return " ".join(parts)


def read_sentences(text: str) -> list[Sentence]:
    return [read_sentence(part) for part in _SENTENCE_END.split(text) if part.strip()]


def read_sentence(text: str) -> Sentence:
    words = stems(text)
    features = {f"{first} {second}" for first, second in pairwise(["^", *words])}
    affirmed: set[str] = set()
    denied: set[str] = set()
    reach = 0
    for index, word in enumerate(words):
        reach = 0 if word in _ENDS_NEGATION else reach
        (denied if reach else affirmed).update(_phrases_from(words[index : index + LONGEST_PHRASE]))
        features.update((f"!{word}",) if reach else (word, f"{word[:5]}~"))
        reach = _NEGATION_REACH.get(word, max(reach - 1, 0))
    concepts, denied_concepts = _concepts_in(affirmed), _concepts_in(denied)
    marked = sorted(concepts | {f"!{concept}" for concept in denied_concepts})
    features.update(f"^{concept}" for concept in _concepts_in(set(_phrases_from(words[:LONGEST_PHRASE]))))
    features.update(marked, map("".join, combinations(marked, 2)))
    return Sentence(text, frozenset(features), frozenset(affirmed | concepts), frozenset(denied | denied_concepts))


def affirmed_in(sentences: Iterable[Sentence]) -> frozenset[str]:
    return frozenset().union(*(sentence.phrases for sentence in sentences))


def _phrases_from(words: list[str]) -> list[str]:
    return list(accumulate(words, "{} {}".format))


def _concepts_in(phrases: set[str]) -> set[str]:
    lexicon = _lexicon()
    return {concept for phrase in lexicon.keys() & phrases for concept in lexicon[phrase]}


@cache
def _concept_lists() -> dict[str, str]:
    return tomllib.loads(CONCEPTS.read_text(encoding="utf-8-sig"))


@cache
def _lexicon() -> dict[str, list[str]]:
    lexicon = defaultdict(list)
    for concept, listing in _concept_lists().items():
        for words in listing.split(","):
            lexicon[as_phrase(words.strip())].append(f"@{concept}")
    return dict(lexicon)
