"""`PlateReader`, the way to read photos from Python."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from alpr_tf.core.errors import AlprError, ImageError
from alpr_tf.core.parallel import ordered_map
from alpr_tf.core.plate import Plate, Result
from alpr_tf.core.presets import DEFAULT_MODEL, ModelName, Preset
from alpr_tf.families.reading import ReadingOptions
from alpr_tf.families.registry import family_of, open_model
from alpr_tf.families.spotter.reading import Spotting
from alpr_tf.io.images import Mode, Photo
from alpr_tf.io.orientation import Orientation
from alpr_tf.io.sources import Source, several
from alpr_tf.runtimes import check_runtime

if TYPE_CHECKING:
    from alpr_tf.families.base import ZooModel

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
        model: A shipped model's name, a folder that `save_preset` wrote, a `.keras` file, or a
            model from `create_model`, which is read with the weights that it has at the time.
        threads: How many photos `read_many` works on at once. By default, one a core.
        runtime: "litert" runs int8 graphs on the CPU and never imports TensorFlow. "keras" runs
            the float model in batches, under XLA on a GPU if there is one.
            Only `spotter`'s folders have int8 graphs; all else runs through Keras.
        patterns: Plate layouts to favour, such as "LLDDLLL": L is a letter, D a digit, A either.
        scales: For the first paper's models: the shorter sides, in pixels, at which to look.
        one_plate: For those too: keep only the best plate, preferring one of seven characters.
    """

    def __init__(
        self,
        model: "ModelName | ZooModel" = DEFAULT_MODEL,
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
        check_runtime(runtime)
        opened = open_model(model)
        self.config = opened.config
        self.preset = opened if isinstance(opened, Preset) else None
        if self.config.is_classifier:
            raise AlprError(
                "this model classifies single characters; "
                "use `alpr-tf classify` or CharacterClassifier"
            )
        patterns = [patterns] if isinstance(patterns, str) else patterns
        options = ReadingOptions(runtime, patterns, scales, one_plate)
        self._read = family_of(self.config).open_reading(opened, options)
        self._mode: Mode = "RGB" if self.config.channels == 3 else "L"
        self._batch = self._read.batch_size

    @property
    def spotting(self) -> Spotting:
        """`spotter`'s steps, for work that needs its doubtful candidates too."""
        if not isinstance(self._read, Spotting):
            raise AlprError(f"this needs a spotter model, not a {self.config.architecture} model")
        return self._read

    def read(self, source: Source, *, rotate: int = 0, flip: str | None = None) -> list[Plate]:
        """The plates of one photo, most confident first.

        It may be a path, encoded bytes, an open file, a PIL image, or an RGB array or tensor.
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
        most = min(4 * self.threads, _READ_AHEAD_PHOTOS // self._batch)
        run, jobs = (
            partial(self._run, Orientation(rotate, flip)),
            self._jobs(several(sources, "read")),
        )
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
