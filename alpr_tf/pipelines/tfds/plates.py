"""Builders of photos with plates. All have the same features."""

import abc
import io
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import simplejpeg
import tensorflow_datasets as tfds
from PIL import ExifTags, Image

from alpr_tf.data.checks import check_samples
from alpr_tf.data.formats import aolp, ccpd, pku, sidecars
from alpr_tf.data.formats.tree import Tree, read_text
from alpr_tf.data.samples import Label, Sample, raise_faults
from alpr_tf.io.images import load_image
from alpr_tf.pipelines.tfds.base import AlprBuilder, Examples, RenderedConfig
from alpr_tf.synth.photos import render_photos
from alpr_tf.synth.plates import PlateRenderer

_CCPD_SPLITS = {"train": "train", "val": "validation", "test": "test"}


class PlateBuilder(AlprBuilder):
    """Boxes and corners are in pixels. What is unknown is "", NaN or 0."""

    def _info(self) -> tfds.core.DatasetInfo:
        plate = {
            "text": tfds.features.Text(),
            "box": tfds.features.Tensor(shape=(4,), dtype=np.float32),
            "corners": tfds.features.Tensor(shape=(4, 2), dtype=np.float32),
            "rows": np.int32,
        }
        features = {
            "image": tfds.features.Image(),
            "name": tfds.features.Text(),
            "subset": tfds.features.Text(),
            "plates": tfds.features.Sequence(plate),
        }
        return self._described(features, ("image", "plates"))


def _example(
    image: Any, name: str, subset: str | None, plates: tuple[Label, ...]
) -> dict[str, Any]:
    rows = [
        {
            "text": plate.text or "",
            "box": np.full(4, np.nan if plate.box is None else plate.box, np.float32),
            "corners": np.full(
                (4, 2), np.nan if plate.corners is None else plate.corners, np.float32
            ),
            "rows": plate.rows or 0,
        }
        for plate in plates
    ]
    return {"image": image, "name": name, "subset": subset or "", "plates": rows}


class PublicBuilder(PlateBuilder):
    """A published set, read as `read_labels` reads it. By default, each subset is a split."""

    @abc.abstractmethod
    def _read(self, tree: Tree) -> Iterator[Sample]: ...

    def _split_of(self, sample: Sample) -> str:
        return "".join(filter(str.isalnum, sample.subset or "test")).lower()

    def _samples(self, folder: Path) -> list[Sample]:
        samples = list(self._read(tree := Tree(folder)))
        raise_faults(tree.problems)
        return samples

    def _split_generators(self, dl_manager: Any) -> dict[str, Examples]:
        samples = self._gathered(dl_manager, self._samples)
        check_samples(samples, decode=False).raise_faults()
        splits = defaultdict(list)
        for sample in samples:
            splits[self._split_of(sample)].append(sample)
        return {name: self._generate_examples(part) for name, part in splits.items()}

    def _generate_examples(self, samples: list[Sample]) -> Examples:
        for key, sample in enumerate(samples):
            yield (
                key,
                _example(_stored(sample.image), sample.image.name, sample.subset, sample.plates),
            )


def _stored(file: Path) -> Path | np.ndarray:
    """A plain JPEG as it is. TensorFlow would neither turn the others upright nor decode all."""
    with Image.open(file) as image:
        is_plain = image.format == "JPEG" and image.mode in ("RGB", "L")
        if is_plain and image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
            return file
    return load_image(file, "RGB")


class Ccpd(PublicBuilder):
    """CCPD: Chinese plates in car parks, with boxes, corners and texts."""

    HOMEPAGE = "https://github.com/detectRecog/CCPD"
    CITATION = """@inproceedings{xu2018towards, author={Xu, Zhenbo and others}, year={2018},
  title={Towards End-to-End License Plate Detection and Recognition: A Large Dataset and Baseline},
  booktitle={ECCV}}"""
    MANUAL_DOWNLOAD_INSTRUCTIONS = f"Get it through {HOMEPAGE}, and unpack it into manual_dir/ccpd."

    def _read(self, tree: Tree) -> Iterator[Sample]:
        lists = [file for file in tree.files(".txt") if Path(file).stem in _CCPD_SPLITS]
        self._listed = {
            os.path.basename(line.strip()): _CCPD_SPLITS[Path(file).stem]
            for file in lists
            for line in read_text(file).splitlines()
        }
        return ccpd.read(tree)

    def _split_of(self, sample: Sample) -> str:
        """By `splits/*.txt`, or by its folder, or else as the paper has it."""
        usual = "train" if sample.subset in (None, "base", "np") else "test"
        return self._listed.get(
            sample.image.name, _CCPD_SPLITS.get(sample.image.parent.name, usual)
        )


class PkuData(PublicBuilder):
    """PKUData: Chinese plates on roads in five groups, with boxes only."""

    HOMEPAGE = "https://github.com/ofeeler/LPR"
    CITATION = """@article{yuan2017robust, author={Yuan, Yule and others}, year={2017},
  title={A Robust and Efficient Approach to License Plate Detection},
  journal={IEEE Transactions on Image Processing}}"""
    MANUAL_DOWNLOAD_INSTRUCTIONS = "Put its images/ and gt/ into manual_dir/pku_data."

    def _read(self, tree: Tree) -> Iterator[Sample]:
        return pku.read(tree)


class Aolp(PublicBuilder):
    """AOLP: Taiwanese plates, with boxes and texts. Train on two splits, and test on the third."""

    HOMEPAGE = "https://github.com/AvLab-CV/AOLP"
    CITATION = """@article{hsu2013application, author={Hsu, Gee-Sern and others}, year={2013},
  title={Application-Oriented License Plate Recognition},
  journal={IEEE Transactions on Vehicular Technology}}"""
    MANUAL_DOWNLOAD_INSTRUCTIONS = "Apply to its authors, and put Subset_* into manual_dir/aolp."

    def _read(self, tree: Tree) -> Iterator[Sample]:
        return aolp.read(tree)


class Openalpr(PublicBuilder):
    """The OpenALPR benchmark: one plate a photo, with box and text, from three regions."""

    HOMEPAGE = "https://github.com/openalpr/benchmarks"
    URL = f"{HOMEPAGE}/archive/refs/heads/master.zip"
    MANUAL_DOWNLOAD_INSTRUCTIONS = "Offline, put its endtoend/ into manual_dir/openalpr."

    def _read(self, tree: Tree) -> Iterator[Sample]:
        return sidecars.read_openalpr(tree)


class SyntheticPlates(PlateBuilder):
    """Rendered plates of many regions, with boxes, corners and texts."""

    VERSION = tfds.core.Version("2.0.0")
    BUILDER_CONFIGS = (
        RenderedConfig(name="crops", description="Plates with a margin", count=20_000),
        RenderedConfig(name="scenes", description="640 x 480 photos", count=2_000, scenes=True),
        RenderedConfig(name="tiny", description="A few crops, for tests", count=40),
    )

    def _split_generators(self, dl_manager: Any) -> dict[str, Examples]:
        splits = self.builder_config.splits()
        return {name: self._generate_examples(*values) for name, values in splits.items()}

    def _generate_examples(self, count: int, seed: int) -> Examples:
        photos = render_photos(PlateRenderer(), count, seed=seed, scenes=self.builder_config.scenes)
        for key, (pixels, label) in enumerate(photos):
            image = io.BytesIO(simplejpeg.encode_jpeg(pixels, 95))
            yield key, _example(image, f"{seed}-{key:06}.jpg", None, (label,))
