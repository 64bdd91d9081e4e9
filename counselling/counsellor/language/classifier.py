"""Scores wording with the linear weights that `manage.py train` writes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from counselling.counsellor.language.phrases import WORDING, Sentence

WEIGHTS = WORDING / "weights.npz"

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Classifier:
    """Several classifiers over one vocabulary. Each column is named `<head>:<label>`."""

    rows: dict[str, int]
    columns: dict[str, int]
    rarity: Scores  # each feature's inverse document frequency
    weights: Scores
    bias: Scores
    digest: str  # of the examples that it was trained on

    def score(self, sentences: Iterable[Sentence]) -> Scores:
        features = frozenset().union(*(sentence.features for sentence in sentences))
        known = np.array(sorted(row for row in map(self.rows.get, features) if row is not None), np.intp)
        values = self.rarity[known]
        scores: Scores = self.bias + values @ self.weights[known] / vector_length(values)
        return scores

    def of_head(self, scores: Scores, head: str, labels: Sequence[str]) -> Scores:
        return scores[[self.columns[f"{head}:{label}"] for label in labels]]

    def chances(self, scores: Scores, head: str, labels: Sequence[str]) -> Scores:
        return softmax(self.of_head(scores, head, labels))

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            rows=np.frombuffer("\n".join(self.rows).encode(), np.uint8),
            columns=list(self.columns),
            rarity=self.rarity,
            weights=self.weights.astype(np.float16),
            bias=self.bias,
            digest=self.digest,
        )


def vector_length(values: Scores) -> float:
    """The floor keeps a text with one or two known words from scoring as surely as a whole sentence."""
    return max(float(np.sqrt(values @ values)), 20.0)


def softmax(scores: Scores) -> Scores:
    raised = np.exp(scores - scores.max())
    shares: Scores = raised / raised.sum()
    return shares


def positions(names: Iterable[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(names)}


@cache
def trained_classifier() -> Classifier:
    return load_classifier(WEIGHTS)


def load_classifier(path: Path) -> Classifier:
    with np.load(path) as stored:
        return Classifier(
            rows=positions(stored["rows"].tobytes().decode().split("\n")),
            columns=positions(stored["columns"].tolist()),
            rarity=stored["rarity"],
            weights=stored["weights"].astype(np.float32),
            bias=stored["bias"],
            digest=str(stored["digest"]),
        )
