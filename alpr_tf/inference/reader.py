"""`PlateReader`, the way to read photos from Python."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from alpr_tf.core.errors import AlprError, ImageError
from alpr_tf.core.parallel import ordered_map
from alpr_tf.core.plate import Plate, Result
from alpr_tf.core.presets import DEFAULT_MODEL, ModelName
from alpr_tf.families.joint.reading import JointReading, with_protocol
from alpr_tf.families.registry import open_preset
from alpr_tf.families.spotter.networks import load_networks
from alpr_tf.families.spotter.reading import Spotting
from alpr_tf.io.images import Mode, Photo, Source
from alpr_tf.io.orientation import Orientation
from alpr_tf.runtimes import RUNTIMES

READ_AHEAD_PIXELS = 100_000_000
_READ_AHEAD_PHOTOS = 128

_Job = list[tuple[Result, Photo | None]]


def default_threads() -> int:
    """The cores that this process may use. Past 8, Python's lock leaves little to gain."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


class PlateReader:
    """Finds and reads licence plates. One reader is safe to share between threads.

    Args:
        model: A shipped model's name, or a folder that `save_preset` wrote.
        threads: How many photos `read_many` works on at once. By default, one a core.
        runtime: "litert" runs int8 graphs on the CPU and never imports TensorFlow. "keras" runs
            the float model in batches, under XLA on a GPU if there is one.
            The first paper's models always run through Keras.
        patterns: Plate layouts to favour, such as "LLDDLLL": L is a letter, D a digit, A either.
        scales: For the first paper's models: the shorter sides, in pixels, at which to look.
        one_plate: For those too: keep only the best plate, preferring one of seven characters.
    """

    def __init__(
        self,
        model: ModelName = DEFAULT_MODEL,
        *,
        threads: int | None = None,
        runtime: str = "litert",
        patterns: str | Sequence[str] = (),
        scales: Sequence[int] = (),
        one_plate: bool = False,
    ) -> None:
        self.threads = default_threads() if threads is None else threads
        if self.threads < 1:
            raise AlprError(f"threads must be at least 1, not {threads}")
        self.preset = open_preset(model)
        patterns = [patterns] if isinstance(patterns, str) else patterns
        if runtime not in RUNTIMES:
            raise AlprError(f"the runtime must be one of {', '.join(RUNTIMES)}, not {runtime!r}")
        self._mode: Mode = "L"
        self._batch = 1
        self._read: Spotting | JointReading
        if self.preset.architecture == "joint":
            self._read = JointReading(with_protocol(self.preset, scales, one_plate), patterns)
            self._mode = self._read.mode
        elif self.preset.architecture != "spotter":
            raise AlprError(f"{model} classifies single characters; use `alpr-tf classify`")
        elif scales or one_plate:
            raise AlprError("scales and the one-plate rule are for the first paper's models")
        else:
            self._read = Spotting(
                self.preset.config, *load_networks(self.preset, runtime), patterns
            )
            self._batch = 1 if runtime == "litert" else 16

    @property
    def spotting(self) -> Spotting:
        """`spotter`'s steps, for work that needs its doubtful candidates too."""
        if not isinstance(self._read, Spotting):
            raise AlprError(f"this needs a spotter model, and {self.preset.folder.name} is none")
        return self._read

    def read(self, source: Source, *, rotate: int = 0, flip: str | None = None) -> list[Plate]:
        """The plates of a path, encoded bytes, PIL image or RGB array, most confident first.

        The photo is first turned clockwise by `rotate` (0, 90, 180 or 270), and then mirrored by
        `flip` ("horizontal" or "vertical"). Positions refer to the picture that this gives.
        A TIFF file gives the plates of all its pages, page by page.
        Raises `ImageError` if it can't be decoded.
        """
        orientation = Orientation(rotate, flip)
        try:
            return self._read_pages(0, Photo(source), orientation).plates
        except ImageError as error:
            if isinstance(source, str | os.PathLike):
                raise ImageError(f"{os.fspath(source)}: {error}") from None
            raise

    def read_many(
        self, sources: Iterable[Source], *, rotate: int = 0, flip: str | None = None
    ) -> Iterator[Result]:
        """One `Result` an input, in order. A bad input sets its `error` and stops nothing.

        `sources` may be endless: it is drawn on only a little ahead of the results.
        `rotate` and `flip` are as for `read`.
        """
        one_array = isinstance(sources, np.ndarray) and sources.ndim != 4
        if one_array or isinstance(sources, str | bytes) or not isinstance(sources, Iterable):
            raise AlprError("read_many takes several photos; for one, call read")
        most = min(4 * self.threads, _READ_AHEAD_PHOTOS // self._batch)
        run, jobs = partial(self._run, Orientation(rotate, flip)), self._jobs(sources)
        done = ordered_map(run, jobs, self.threads, _pixels, READ_AHEAD_PIXELS, most)
        return (result for results in done for result in results)

    def _jobs(self, sources: Iterable[Source]) -> Iterator[_Job]:
        job: _Job = []
        for position, source in enumerate(sources):
            name = os.fspath(source) if isinstance(source, str | os.PathLike) else position
            try:
                job.append((Result(name), Photo(source).detached(self._mode)))
            except ImageError as error:
                job.append((Result(name, error=str(error)), None))
            if len(job) == self._batch or _pixels(job) > READ_AHEAD_PIXELS / 4:
                yield job
                job = []
        if job:
            yield job

    def _run(self, orientation: Orientation, job: _Job) -> list[Result]:
        results, images = [result for result, _ in job], {}
        for i, (result, photo) in enumerate(job):
            try:
                if photo and photo.page_count > 1:
                    results[i] = self._read_pages(result.source, photo, orientation)
                elif photo:
                    images[i] = orientation.apply(photo.decode(self._mode))
            except ImageError as error:
                results[i] = replace(result, error=str(error))
        for (i, image), plates in zip(images.items(), self._read([*images.values()]), strict=True):
            results[i] = Result(results[i].source, image.shape[1], image.shape[0], plates)
        return results

    def _read_pages(self, name: str | int, photo: Photo, orientation: Orientation) -> Result:
        pages = []
        for image in map(orientation.apply, photo.decode_pages(self._mode)):
            pages.append(Result(name, image.shape[1], image.shape[0], self._read([image])[0]))
        return Result.of_pages(pages)


def _pixels(job: _Job) -> int:
    return sum(photo.pixels for _, photo in job if photo)
