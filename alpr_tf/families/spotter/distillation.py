"""Batches for fine-tuning: the user's plates, and rendered ones that the starting model teaches.

Without the teacher, a model that learns one region forgets the others.
"""

import random
from collections.abc import Iterator

import numpy as np

from alpr_tf.core.geometry import UNIT
from alpr_tf.core.presets import Preset
from alpr_tf.families.spotter.batches import collate
from alpr_tf.families.spotter.crops import Example, own_crop, rendered_crop, unlabelled
from alpr_tf.families.spotter.losses import UNTAUGHT
from alpr_tf.families.spotter.scenes import random_scene
from alpr_tf.pipelines.batches import Batch
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.runtimes import LiteNetwork

# The teacher's crops are used again, since rendering and reading one is slow.
_LEAST_KEPT, _MOST_KEPT, _FRESH_SHARE = 256, 2048, 0.5


class Teacher:
    """The starting model's int8 reader, whose answers the student is to keep giving."""

    def __init__(self, start: Preset, alphabet: str) -> None:
        self._reader = LiteNetwork(start.graphs["reader"])
        known = start.config.alphabet
        self._columns = np.array([0, *(known.find(c) + 1 or -1 for c in alphabet)])

    def crop(self, example: Example) -> Example:
        """The example with the teacher's reading in place of its label."""
        (reading,) = self._reader([np.asarray(example["crops"])[..., 0]])
        logits = np.where(self._columns < 0, UNTAUGHT, reading["text"][:, self._columns])
        if "part" in reading:  # The teacher's doubt, like its text, stands in for the label's.
            example = example | {"part": _chance(reading["part"][0]), "has_part": 1.0}
        return unlabelled(example) | {
            "teacher_logits": logits.astype(np.float32),
            "has_teacher": 1.0,
            "is_plate": _chance(reading["plate"][0]),
            "crop_corners": UNIT + reading["corners"].reshape(4, 2),
            "has_corners": 1.0,
        }


def _chance(logit: float) -> float:
    return float(0.5 + 0.5 * np.tanh(logit / 2))


def fine_tuning_batches(
    corpus: Corpus, start: Preset, photos: int, crops: int, seed: int
) -> Iterator[Batch]:
    """Endless batches in which the teacher labels half of the crops. With no texts, no crops."""
    rng, teacher = random.Random(seed), Teacher(start, corpus.alphabet.characters)
    recent: list[Example] = []

    def taught_crop() -> Example:
        if len(recent) >= _LEAST_KEPT and rng.random() > _FRESH_SHARE:
            return rng.choice(recent)
        recent.append(teacher.crop(rendered_crop(corpus, rng)))
        del recent[:-_MOST_KEPT]
        return recent[-1]

    no_logits = np.zeros_like(taught_crop()["teacher_logits"])
    no_teacher: Example = {"teacher_logits": no_logits, "has_teacher": 0.0}
    if not corpus.crops:
        crops = 0
    while True:
        taught = [taught_crop() for _ in range(crops // 2)]
        own = [own_crop(corpus, rng) | no_teacher for _ in range(crops - len(taught))]
        inputs, targets = collate([random_scene(corpus, rng) for _ in range(photos)], own + taught)
        yield inputs | {"fine_tuning": np.ones(photos or crops, np.float32)}, targets
