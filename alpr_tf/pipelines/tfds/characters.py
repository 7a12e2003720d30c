"""Builders of single characters: a grey `image` and its `label`."""

import random
import re
import string
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tensorflow_datasets as tfds

from alpr_tf.core.alphabet import MALAYSIAN_CLASSES
from alpr_tf.data.chars74k import TRAINING_PER_CLASS
from alpr_tf.data.formats.tree import Tree
from alpr_tf.io.images import load_image
from alpr_tf.pipelines.tfds.base import AlprBuilder, Examples, RenderedConfig
from alpr_tf.synth.characters import CharacterRenderer

_FONT_PICTURE = re.compile(r"Fnt[/\\]Sample(\d{3})[/\\]img\1-(\d{5})\.png$")


class CharacterBuilder(AlprBuilder):
    """`character` is the name of `label`, so that an example needs no `DatasetInfo` beside it."""

    CLASSES: Sequence[str]

    def _info(self) -> tfds.core.DatasetInfo:
        features = {
            "image": tfds.features.Image(shape=(None, None, 1)),
            "label": tfds.features.ClassLabel(names=list(self.CLASSES)),
            "character": tfds.features.Text(),
        }
        return self._described(features, ("image", "label"))

    def _example(self, pixels: Any, label: int) -> dict[str, Any]:
        return {"image": pixels[..., None], "label": label, "character": self.CLASSES[label]}


class Chars74k(CharacterBuilder):
    """Chars74K's computer fonts: 62 characters, each in 850 fonts to train and 166 to validate."""

    CLASSES = string.digits + string.ascii_uppercase + string.ascii_lowercase
    HOMEPAGE = "https://www.ee.surrey.ac.uk/CVSSP/demos/chars74k/"
    URL = f"{HOMEPAGE}EnglishFnt.tgz"
    CITATION = """@inproceedings{decampos2009character, year={2009}, booktitle={VISAPP},
  author={de Campos, T. E. and Babu, B. R. and Varma, M.},
  title={Character Recognition in Natural Images}}"""
    MANUAL_DOWNLOAD_INSTRUCTIONS = "Offline, unpack EnglishFnt.tgz into manual_dir/chars74k."

    def _split_generators(self, dl_manager: Any) -> dict[str, Examples]:
        def find(folder: Path) -> list[re.Match[str]]:
            return [*filter(None, map(_FONT_PICTURE.search, Tree(folder).photos))]

        splits: dict[str, list[re.Match[str]]] = {}
        for found in self._gathered(dl_manager, find):
            name = "train" if int(found[2]) <= TRAINING_PER_CLASS else "validation"
            splits.setdefault(name, []).append(found)
        return {name: self._generate_examples(files) for name, files in splits.items()}

    def _generate_examples(self, files: list[re.Match[str]]) -> Examples:
        for key, found in enumerate(files):
            yield key, self._example(load_image(found.string), int(found[1]) - 1)


class SyntheticCharacters(CharacterBuilder):
    """Rendered characters as a segmenter cuts them from plates, and pictures that hold none."""

    VERSION = tfds.core.Version("2.0.0")
    CLASSES = MALAYSIAN_CLASSES
    BUILDER_CONFIGS = (
        RenderedConfig(name="full", description="A thousand a class", count=1000 * len(CLASSES)),
        RenderedConfig(name="tiny", description="Two a class, for tests", count=2 * len(CLASSES)),
    )

    def _split_generators(self, dl_manager: Any) -> dict[str, Examples]:
        splits = self.builder_config.splits()
        return {name: self._generate_examples(*values) for name, values in splits.items()}

    def _generate_examples(self, count: int, seed: int) -> Examples:
        render, rng = CharacterRenderer(), random.Random(seed)
        for key in range(count):
            label = key % len(self.CLASSES)
            yield key, self._example(render(self.CLASSES[label], rng), label)
