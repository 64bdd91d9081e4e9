import io

import pytest
from django.core.management import call_command

from agenttherapy.management.commands import train
from counselling.counsellor.language.classifier import load_classifier
from counselling.counsellor.language.phrases import read_sentence, read_sentences
from counselling.counsellor.states.labelled_sentences import Example, digest

TEXTS = {"red": "ripe tomato", "green": "wet grass", "blue": "clear sky"}


def test_the_command_writes_weights_that_tell_its_examples_apart(tmp_path, monkeypatch):
    examples = [Example(read_sentence(text).features, {"colour": label}) for label, text in TEXTS.items()] * 2
    monkeypatch.setattr(train, "training_examples", lambda: examples)
    monkeypatch.setattr(train, "WEIGHTS", tmp_path / "weights.npz")

    call_command("train", stdout=io.StringIO())

    classifier = load_classifier(tmp_path / "weights.npz")
    assert classifier.digest == digest(examples)
    for text, likeliest in [("a tomato", 0), ("grass", 1), ("the sky", 2)]:
        chances = classifier.chances(classifier.score(read_sentences(text)), "colour", list(TEXTS))
        assert (chances.argmax(), chances.sum()) == (likeliest, pytest.approx(1))
