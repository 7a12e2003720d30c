"""Reading a labelled set, ready for scoring."""

from collections.abc import Iterator, Sequence

from alpr_tf.core.plate import Result
from alpr_tf.data.labels import Sample
from alpr_tf.evaluation.metrics import Scores, score
from alpr_tf.inference.reader import PlateReader


def read_samples(reader: PlateReader, samples: Sequence[Sample]) -> Iterator[tuple[Sample, Result]]:
    return zip(samples, reader.read_many(sample.image for sample in samples), strict=True)


def evaluate(reader: PlateReader, samples: Sequence[Sample]) -> dict[str, Scores]:
    """Scores for each subset and for "all". A photo that can't be decoded counts as missed."""
    return score((sample, result.plates) for sample, result in read_samples(reader, samples))
