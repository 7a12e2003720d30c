"""Reading an archive with Apache Beam: `ReadPlates`, a transform from paths to results."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.ml.inference.base import ModelHandler, RunInference

from alpr_tf.core.plate import Result
from alpr_tf.core.presets import DEFAULT_MODEL, ModelName
from alpr_tf.inference.reader import PlateReader

MAX_REMOTE_BYTES = 512 * 2**20
_BATCH = 32


class PlateHandler(ModelHandler):
    """Paths to the dicts that `read --json` prints. Beam loads it once in each worker process.

    Only paths travel through the pipeline: each photo is opened where it is read.
    """

    def __init__(self, model: ModelName = DEFAULT_MODEL) -> None:
        super().__init__(min_batch_size=_BATCH, max_batch_size=_BATCH)
        self._model = os.fspath(model)

    def load_model(self) -> PlateReader:
        return PlateReader(self._model, threads=1)  # The runner has a worker for each core.

    def run_inference(
        self, batch: Sequence[str], model: PlateReader, inference_args: Any = None
    ) -> Iterable[dict[str, Any]]:
        return [_read(model, path).to_dict() for path in batch]


def _read(reader: PlateReader, path: str) -> Result:
    source: str | bytes = path
    if FileSystems.get_scheme(path):
        try:
            with FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED) as file:
                source = file.read(MAX_REMOTE_BYTES + 1)
        except Exception as error:  # Each store has errors of its own.
            return Result(path, error=f"can't be fetched: {error}")
        if len(source) > MAX_REMOTE_BYTES:
            return Result(path, error=f"over the limit of {MAX_REMOTE_BYTES // 2**20} MB")
    (result,) = reader.read_many([source])
    return replace(result, source=path.encode(errors="backslashreplace").decode())


def _by_outcome(row: dict[str, Any]) -> Iterator[Any]:
    yield beam.pvalue.TaggedOutput("unreadable", row) if "error" in row else row


class ReadPlates(beam.PTransform):
    """Takes paths, and gives two collections of dicts: `results` and `unreadable`."""

    def __init__(self, model: ModelName = DEFAULT_MODEL) -> None:
        super().__init__()
        self._handler = PlateHandler(model)

    def expand(self, paths: Any) -> Any:
        # Without the shuffle, the worker that listed the files would also read them all.
        rows = paths | beam.Reshuffle() | RunInference(self._handler)
        return rows | beam.FlatMap(_by_outcome).with_outputs("unreadable", main="results")
