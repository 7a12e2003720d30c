"""The forms in which a program may hand over one picture, or several."""

import io
import os
from collections.abc import Iterable
from typing import Any, BinaryIO, Protocol

import numpy as np
from PIL import Image

from alpr_tf.core.errors import AlprError, ImageError


class Tensor(Protocol):
    """Whatever NumPy converts: an eager tensor of TensorFlow, or an array of JAX or PyTorch."""

    def __array__(self) -> np.ndarray: ...


Source = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray | Tensor
"""A path, encoded bytes, an open file, a PIL image, or grey or RGB pixels."""


def unwrapped(source: Any) -> Any:
    """An open file as its bytes, and a tensor as its array or bytes. All else stays as it is.

    As in Pillow, a file is read from its start if it can seek, and is left open.
    """
    if isinstance(source, str | bytes | np.ndarray | Image.Image):
        return source
    if isinstance(source, io.TextIOBase):
        raise ImageError('the file is open as text; open it with "rb"')
    if hasattr(source, "read"):
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)
        return source.read()
    if hasattr(source, "__array__"):
        array = np.asarray(source)
        return array.item() if _is_encoded(array) and array.ndim == 0 else array
    return source


def several(sources: Any, method_for_one: str) -> Iterable[Source]:
    """The pictures that a `_many` method was given. An open file is one, and not its lines."""
    if isinstance(sources, io.TextIOBase):
        raise AlprError(
            'the file is open as text; open a picture with "rb", '
            "or pass file.read().splitlines() for a list of paths"
        )
    if hasattr(sources, "read"):
        return [sources]
    is_one = isinstance(sources, str | bytes) or not isinstance(sources, Iterable)
    if not is_one and hasattr(sources, "__array__"):
        array = np.asarray(sources)
        if array.ndim == 4 or (_is_encoded(array) and array.ndim == 1):
            return array
        is_one = True
    if is_one:
        raise AlprError(
            f"{method_for_one}_many takes several pictures; for one, call {method_for_one}"
        )
    return sources


def _is_encoded(array: np.ndarray) -> bool:
    """Whether it holds files' bytes or paths, as `tf.io.read_file` gives."""
    return array.dtype.kind in "OSU"
