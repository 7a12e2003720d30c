"""Labelled photos as `tf.data` batches for `fit`."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import TYPE_CHECKING, Any

import tensorflow as tf

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.errors import AlprError, LabelError
from alpr_tf.data.labels import Sample
from alpr_tf.pipelines.batches import Batch
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.pipelines.feeds import Feed
from alpr_tf.pipelines.sources import Data, Place, read_data, split_data
from alpr_tf.synth.fonts import Fonts

if TYPE_CHECKING:
    from alpr_tf.families.base import ZooModel
    from alpr_tf.families.plate_model import PlateModel


@dataclass(frozen=True)
class DatasetOptions:
    """`load_dataset` describes each."""

    split: str = "train"
    batch_size: int | None = None
    fonts: Sequence[Place] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        if self.split not in ("train", "validation"):
            raise AlprError(f'split must be "train" or "validation", not {self.split!r}')
        if self.batch_size is not None and self.batch_size < 1:
            raise AlprError(f"batch_size must be at least 1, not {self.batch_size}")


def load_dataset(
    data: Data,
    model: "ZooModel",
    split: str = "train",
    *,
    batch_size: int | None = None,
    fonts: Iterable[Place] = (),
    seed: int = 0,
) -> tf.data.Dataset:
    """Batches for `model.fit`. For a model under `tf.distribute`, they come distributed.

    Args:
        data: A labelled set in any format, a folder of sets, or a list of those or of samples.
            A character classifier takes one folder a class.
        model: The model to feed.
        split: "train" is augmented, mixed with rendered plates and new in each epoch.
            "validation" is the tenth of the plate texts that "train" leaves out, unchanged.
        batch_size: Examples in a replica's batch, by default the model's own number. For `spotter`
            that is 32 crops, and an eighth as many whole photos if the set has some. If it has
            none, the detector is left as it is.
        fonts: More font files or folders for the rendered plates.
        seed: Fixes the augmentation.
    """
    options = DatasetOptions(split, batch_size, tuple(fonts), seed)
    return model.dataset(read_data(data, model.config), options)


def plate_dataset(model: "PlateModel", samples: Sequence[Sample], options: DatasetOptions) -> Any:
    """`load_dataset` for a plate model, from the batches of its `feed_class`."""
    split, seed = options.split, options.seed
    training, validation = split_data(samples)
    side = validation if split == "validation" else training
    corpus = Corpus(side, Alphabet(model.config.alphabet), Fonts(options.fonts))
    check_usable(corpus, split)
    feed = model.feed_class(corpus, model.config, model.teacher(), options.batch_size)
    if split == "validation":
        return for_replicas(model, as_dataset(feed, feed.validation, feed.validation_steps))
    steps = math.ceil(feed.training_steps / model.replicas)

    def shard(worker: int, workers: int) -> tf.data.Dataset:
        corpus.keep_shard(worker, workers)
        seeds = count((seed << 20) + worker, workers)
        local = steps * model.replicas // workers
        return as_dataset(feed, lambda: islice(feed.training(next(seeds)), local), local)

    return distributed(model, shard)


def check_usable(corpus: Corpus, split: str) -> None:
    if not corpus.scenes and not corpus.crops:
        raise LabelError(f"the {split} split has no usable plate; label more photos")


def as_dataset(
    feed: Feed, batches: Callable[[], Iterator[Batch]], steps: int | None = None
) -> tf.data.Dataset:
    """NumPy batches, made ahead in another thread."""
    first = next(batches(), None)
    if first is None:
        raise LabelError("this model learns from whole photos with boxes, and the set has none")
    dataset = tf.data.Dataset.from_generator(batches, output_signature=feed.signature(first))
    if steps:
        dataset = dataset.apply(tf.data.experimental.assert_cardinality(steps))
    return dataset.prefetch(8)


def distributed(model: "ZooModel", shard: Callable[[int, int], tf.data.Dataset]) -> Any:
    """Whole batches for each replica, from `shard(worker, workers)`.

    Keras would cut each batch up, which photos beside another number of crops don't allow.
    """
    if model.replicas == 1:
        return shard(0, 1)
    return model.distribute_strategy.distribute_datasets_from_function(
        lambda context: shard(context.input_pipeline_id, context.num_input_pipelines)
    )


def for_replicas(model: "ZooModel", dataset: tf.data.Dataset, shard: bool = False) -> Any:
    """A data set's batches for the replicas: with `shard` divided, or else all for each."""
    if model.replicas == 1:
        return dataset

    def part(worker: int, workers: int) -> tf.data.Dataset:
        local = model.replicas // workers
        if not shard:
            return dataset.flat_map(lambda *xy: tf.data.Dataset.from_tensors(xy).repeat(local))
        steps = math.ceil(len(dataset) / model.replicas)
        return dataset.repeat().shard(workers, worker).take(steps * local)

    return distributed(model, part)
