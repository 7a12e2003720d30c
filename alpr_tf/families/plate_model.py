"""The base of every model that finds or reads plates."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.patterns import Patterns
from alpr_tf.core.plate import Plate
from alpr_tf.core.presets import Preset
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.graph import PhotoGraph, Tensors, compiled, plate_rows
from alpr_tf.families.reading import plates_of
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.pipelines.dataset import DatasetOptions, plate_dataset
from alpr_tf.pipelines.feeds import Feed


class PlateModel(ZooModel):
    """A model from photos `(B, H, W, channels)` to K rows a photo.

    Reading and export work as they are if its outputs are `score (B, K)`, 0 for padding,
    `box (B, K, 4)` in pixels and CTC logits `text (B, K, T, C)`. A subclass builds its layers, and
    gives `config_class`, `feed_class`, `class_layer` and `compute_loss`. Each layer with weights
    needs a name, under which they are saved.
    """

    feed_class: ClassVar[type[Feed]]
    """Makes its training batches."""

    @staticmethod
    def class_names(config: Any) -> tuple[str, ...]:
        """The CTC blank, and then the alphabet."""
        return ("", *config.alphabet)

    def read_photo(self, pixels: Any) -> Tensors:
        """The outputs for one photo `(H, W, channels)` of any size, without the batch axis."""
        outputs = self(tf.cast(pixels, tf.float32)[None], training=False)
        return {name: rows[0] for name, rows in outputs.items()}

    def photo_reader(self) -> Callable[[np.ndarray], dict[str, np.ndarray]]:
        """`read_photo` from and to NumPy, as one graph for every size."""
        pixels = tf.TensorSpec((None, None, self.config.channels), tf.uint8)
        graph = tf.function(self.read_photo, autograph=False).get_concrete_function(pixels)
        return lambda photo: {k: v.numpy() for k, v in graph(tf.constant(photo)).items()}

    def photo_graph(self, xla: bool = False) -> PhotoGraph:
        read = compiled(self.read_photo, xla) if xla else self.read_photo
        return PhotoGraph(self.config.channels, lambda pixels: plate_rows(read(pixels)))

    def decode(self, predictions: Any, pixels: Any) -> list[list[Plate]]:
        """Each photo's plates, most confident first.

        Example:
            plates = model.decode(model.predict(photos), photos)
        """
        alphabet = Alphabet(self.config.alphabet)
        decode = partial(plates_of, alphabet=alphabet, patterns=Patterns((), alphabet))
        arrays = {name: np.asarray(values) for name, values in predictions.items()}
        return [decode({k: v[i] for k, v in arrays.items()}) for i in range(len(arrays["score"]))]

    def dataset(self, samples: Sequence[Sample], options: DatasetOptions) -> Any:
        self.adapt_to(samples)
        return plate_dataset(self, samples, options)

    def adapt_to(self, samples: Sequence[Sample]) -> None:
        """Called with all the labels before the model is trained on some of them."""

    def prepare_fine_tuning(self, corpus: Corpus) -> None:
        """Called by `train` for a start with weights. It may freeze layers and compile anew."""

    @staticmethod
    def calibrated(preset: Preset, samples: Iterable[Sample]) -> Preset:
        """A trained preset, with its confidence fitted to photos that it did not train on."""
        return preset
