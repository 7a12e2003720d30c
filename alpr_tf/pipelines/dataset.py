"""Labelled photos as `tf.data` batches for `fit`."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count, islice
from typing import Any

import tensorflow as tf

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.errors import AlprError, LabelError
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.characters.batches import character_dataset
from alpr_tf.families.spotter.text_layouts import layouts_allowing
from alpr_tf.pipelines.batches import Batch
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.pipelines.feeds import Feed
from alpr_tf.pipelines.sources import Data, Place, read_data, split_data
from alpr_tf.synth.fonts import Fonts


def load_dataset(
    data: Data,
    model: ZooModel,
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
    if split not in ("train", "validation"):
        raise AlprError(f'split must be "train" or "validation", not {split!r}')
    if batch_size is not None and batch_size < 1:
        raise AlprError(f"batch_size must be at least 1, not {batch_size}")
    samples = read_data(data, model.config)
    if model.config.architecture == "classifier":
        options: dict[str, Any] = {"batch_size": batch_size} if batch_size else {}
        whole = character_dataset(samples, model, split, fonts=fonts, seed=seed, **options)
        return dealt(model, whole, shard=split == "train")
    allow_own_texts(model, samples)
    side = split_data(samples)[split == "validation"]
    corpus = Corpus(side, Alphabet(model.config.alphabet), Fonts(fonts))
    check_usable(corpus, split)
    feed = Feed(corpus, model.config, model.start, batch_size)
    if split == "validation":
        return dealt(model, as_dataset(model, feed.validation, feed.validation_steps))
    steps = math.ceil(feed.training_steps / model.replicas)

    def shard(worker: int, workers: int) -> tf.data.Dataset:
        corpus.keep_shard(worker, workers)
        seeds = count((seed << 20) + worker, workers)
        local = steps * model.replicas // workers
        return as_dataset(model, lambda: islice(feed.training(next(seeds)), local), local)

    return distributed(model, shard)


def allow_own_texts(model: ZooModel, samples: Iterable[Sample]) -> None:
    """Drop the model's layouts for each script whose labels don't all fit them."""
    if layouts := getattr(model.config, "layouts", ()):
        texts = (plate.text for sample in samples for plate in sample.plates if plate.text)
        model.config = replace(model.config, layouts=layouts_allowing(layouts, texts))


def check_usable(corpus: Corpus, split: str) -> None:
    if not corpus.scenes and not corpus.crops:
        raise LabelError(f"the {split} split has no usable plate; label more photos")


def as_dataset(
    model: ZooModel, batches: Callable[[], Iterator[Batch]], steps: int | None = None
) -> tf.data.Dataset:
    """NumPy batches, made ahead in another thread. The first paper's photos vary in size."""
    inputs, _ = first = next(batches(), None) or ({}, {})
    if not inputs:
        raise LabelError("this model learns from whole photos with boxes, and the set has none")
    signature = tf.nest.map_structure(
        lambda array: tf.TensorSpec((None, *array.shape[1:]), array.dtype), first
    )
    if model.config.architecture == "joint":
        channels = inputs["photos"].shape[-1]
        signature[0]["photos"] = tf.TensorSpec((None, None, None, channels), tf.uint8)
    dataset = tf.data.Dataset.from_generator(batches, output_signature=signature)
    if steps:
        dataset = dataset.apply(tf.data.experimental.assert_cardinality(steps))
    return dataset.prefetch(8)


def distributed(model: ZooModel, shard: Callable[[int, int], tf.data.Dataset]) -> Any:
    """Whole batches for each replica, from `shard(worker, workers)`.

    Keras would cut each batch up, which photos beside another number of crops don't allow.
    """
    if model.replicas == 1:
        return shard(0, 1)
    return model.distribute_strategy.distribute_datasets_from_function(
        lambda context: shard(context.input_pipeline_id, context.num_input_pipelines)
    )


def dealt(model: ZooModel, dataset: tf.data.Dataset, shard: bool = False) -> Any:
    """A data set's batches for the replicas: with `shard` dealt out, or else all for each."""
    if model.replicas == 1:
        return dataset

    def part(worker: int, workers: int) -> tf.data.Dataset:
        local = model.replicas // workers
        if not shard:
            return dataset.flat_map(lambda *xy: tf.data.Dataset.from_tensors(xy).repeat(local))
        steps = math.ceil(len(dataset) / model.replicas)
        return dataset.repeat().shard(workers, worker).take(steps * local)

    return distributed(model, part)
