"""Scores for a character classifier on class folders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from alpr_tf.core.character import Character
from alpr_tf.data.class_folders import class_of
from alpr_tf.data.labels import Sample
from alpr_tf.inference.classifier import CharacterClassifier


@dataclass(frozen=True)
class CharacterScores:
    """Each picture's true class and its answer. One that could not be decoded counts as wrong.

    `classes` are the model's, and then any others that the data has.
    """

    classes: tuple[str, ...]
    answers: tuple[tuple[str, Character], ...]

    @property
    def mistakes(self) -> list[tuple[str, Character]]:
        """The misread pictures, the most confident first."""
        wrong = [(true, a) for true, a in self.answers if not a.error and a.label != true]
        return sorted(wrong, key=lambda pair: -pair[1].confidence)

    @property
    def failures(self) -> list[Character]:
        return [answer for _, answer in self.answers if answer.error]

    @property
    def accuracy(self) -> float:
        """In percent."""
        return 100 * sum(a.label == true for true, a in self.answers) / len(self.answers)

    @property
    def confusion(self) -> np.ndarray:
        """Counts, with a row a true class and a column an answer."""
        pairs = Counter((true, answer.label) for true, answer in self.answers)
        return np.array([[pairs[true, said] for said in self.classes] for true in self.classes])

    @property
    def per_class(self) -> dict[str, dict[str, float]]:
        """The number of pictures and the accuracy of each class that has any."""
        counts, right = Counter(true for true, _ in self.answers), self.confusion.diagonal()
        return {
            name: {"images": counts[name], "accuracy": 100 * int(hits) / counts[name]}
            for name, hits in zip(self.classes, right, strict=True)
            if counts[name]
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "all": {"images": len(self.answers), "accuracy": self.accuracy},
            "classes": self.per_class,
            "confusion": {"classes": self.classes, "counts": self.confusion.tolist()},
            "mistakes": [answer.to_dict() | {"truth": true} for true, answer in self.mistakes],
            "errors": [answer.to_dict() for answer in self.failures],
        }


def evaluate_characters(
    classifier: CharacterClassifier, samples: Sequence[Sample]
) -> CharacterScores:
    """Classify the pictures that `read_class_folders` lists."""
    truths = [class_of(sample, classifier.classes) for sample in samples]
    answers = classifier.classify_many(sample.image for sample in samples)
    classes = tuple(dict.fromkeys([*classifier.classes, *truths]))
    return CharacterScores(classes, tuple(zip(truths, answers, strict=True)))
