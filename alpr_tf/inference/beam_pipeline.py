"""Read every photo that matches a pattern, on any Beam runner. Other options go to Beam."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from alpr_tf.core.errors import AlprError
from alpr_tf.core.presets import DEFAULT_MODEL
from alpr_tf.families.registry import list_models
from alpr_tf.inference.reader import PlateReader, default_threads

try:
    import apache_beam as beam
    import pyarrow as pa
    from apache_beam.io.fileio import EmptyMatchTreatment, MatchFiles
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import PipelineOptions

    from alpr_tf.inference.beam import ReadPlates
except ModuleNotFoundError as error:
    raise SystemExit(str(error)) from None

_NUMBERS = pa.list_(pa.float64())
_PLATE = {
    "text": pa.string(),
    "formatted": pa.string(),
    "confidence": pa.float64(),
    "box": _NUMBERS,
    "corners": pa.list_(_NUMBERS),
    # These are null where JSON leaves them out.
    "partial": pa.bool_(),
    "page": pa.int32(),
}
_SCHEMA = pa.schema(
    {
        "source": pa.string(),
        "width": pa.int32(),
        "height": pa.int32(),
        "plates": pa.list_(pa.struct(_PLATE)),
    }
)
_LOCAL_RUNNER = "FnApiRunner"  # Beam's default downloads a program.


def _write_lines(rows: Any, prefix: str, name: str) -> None:
    lines = rows | f"Encode {name}" >> beam.Map(partial(json.dumps, ensure_ascii=False))
    lines | f"Write {name}" >> beam.io.WriteToText(prefix, ".jsonl")


def _matches(pattern: str) -> list[Any]:
    return FileSystems.match([pattern], limits=[1])[0].metadata_list


def run(pattern: str, out: str, format: str, model: str, flags: Sequence[str]) -> bool:
    """Writes `plates-*` and `unreadable-*` into `out`. Returns whether any file was unreadable."""
    options = PipelineOptions(list(flags))
    if not options.get_all_options()["runner"]:
        local = f"--direct_num_workers={default_threads()} --direct_running_mode=multi_processing"
        options = PipelineOptions([f"--runner={_LOCAL_RUNNER}", *local.split(), *flags])
        PlateReader(model)  # A wrong name should fail here, and not in a worker.
        model = model if model in list_models() else os.path.abspath(model)
    FileSystems.set_options(options)
    plates, unreadable = (FileSystems.join(out, name) for name in ("plates", "unreadable"))
    if not _matches(pattern):
        raise AlprError(f"no file matches {pattern}; for a whole folder, write 'FOLDER/**'")
    if _matches(f"{plates}-*") or _matches(f"{unreadable}-*"):
        raise AlprError(f"{out} holds an earlier run's results; choose a new folder")

    with beam.Pipeline(options=options) as pipeline:
        files = pipeline | MatchFiles(pattern, EmptyMatchTreatment.ALLOW)
        read = files | "Paths" >> beam.Map(lambda file: file.path) | ReadPlates(model)
        if format == "parquet":
            read.results | beam.io.WriteToParquet(plates, _SCHEMA, file_name_suffix=".parquet")
        else:
            _write_lines(read.results, plates, "plates")
        _write_lines(read.unreadable, unreadable, "unreadable")
    shards = FileSystems.match([f"{unreadable}-*"])[0].metadata_list
    return any(shard.size_in_bytes for shard in shards)


def main(argv: Sequence[str] | None = None) -> int:
    # The workers inherit these. Each has one core, so thread pools only get in the way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    parser = argparse.ArgumentParser(
        "python -m alpr_tf.inference.beam_pipeline", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("pattern", help="in quotes: 'archive/**.jpg' or 'gs://bucket/2026-*/*'")
    parser.add_argument("--out", required=True, metavar="FOLDER")
    parser.add_argument("--format", choices=("jsonl", "parquet"), default="jsonl")
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M")
    args, flags = parser.parse_known_args(argv)
    if flags and not flags[0].startswith("-"):
        parser.error("give one pattern, in quotes, so that the shell leaves it alone")
    try:
        failed = run(args.pattern, args.out, args.format, args.model, flags)
    except (ValueError, OSError) as error:
        print(f"alpr-tf: {error}", file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    if failed:
        print(f"alpr-tf: some files were unreadable; see {args.out}/unreadable-*", file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
