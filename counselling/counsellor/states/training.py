"""Fits the classifier. It needs scikit-learn, so only `manage.py train` imports it."""

from collections import Counter

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from counselling.counsellor.language.classifier import Classifier, Scores, positions, vector_length
from counselling.counsellor.states.labelled_sentences import Example, digest

_INVERSE_PENALTY = 14
_CONCEPT_EMPHASIS = 1.7  # a concept stands for many words that no example has, so it counts for more than one of them
_WEIGHT_STEP = 1 / 32  # coarse weights score the same and compress to a fraction


def train(examples: list[Example]) -> Classifier:
    counts = Counter(name for example in examples for name in example.features)
    names = sorted(name for name, count in counts.items() if count > 1 or name.isalpha())
    rarity = np.array([_rarity(name, counts[name] / len(examples)) for name in names], np.float32)
    rows = positions(names)
    matrix = _matrix(examples, rows, rarity)
    columns: dict[str, tuple[Scores, float]] = {}
    for head in sorted({head for example in examples for head in example.labels}):
        columns |= _fit(head, examples, matrix)
    weights = np.array([column for column, _ in columns.values()]).T
    return Classifier(
        rows=rows,
        columns=positions(columns),
        rarity=rarity,
        weights=np.ascontiguousarray(np.round(weights / _WEIGHT_STEP) * _WEIGHT_STEP + 0.0, np.float32),
        bias=np.array([bias for _, bias in columns.values()], np.float32),
        digest=digest(examples),
    )


def _rarity(name: str, share: float) -> float:
    return float(1 - np.log(share)) * (_CONCEPT_EMPHASIS if name.count("@") == 1 else 1)


def _matrix(examples: list[Example], rows: dict[str, int], rarity: Scores) -> csr_matrix:
    known = [sorted(rows[name] for name in example.features if name in rows) for example in examples]
    values = [rarity[indices] / vector_length(rarity[indices]) for indices in known]
    starts = np.cumsum([0, *map(len, known)])
    return csr_matrix((np.concatenate(values), np.concatenate(known), starts), shape=(len(examples), len(rows)))


def _fit(head: str, examples: list[Example], matrix: csr_matrix) -> dict[str, tuple[Scores, float]]:
    chosen = [index for index, example in enumerate(examples) if head in example.labels]
    labels = [examples[index].labels[head] for index in chosen]
    if len(set(labels)) < 3:
        return {}
    # With no bias, wording that says nothing favours no situation, and the general playbook is used.
    has_bias = head in ("danger", "state", "topic")
    model = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", fit_intercept=has_bias, max_iter=300)
    model.fit(matrix[chosen], labels)
    fitted = zip(model.classes_, model.coef_, model.intercept_, strict=True)
    return {f"{head}:{label}": (weights, bias) for label, weights, bias in fitted}
