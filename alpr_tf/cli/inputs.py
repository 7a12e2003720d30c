"""The files that a command is to work on."""

import os
from collections.abc import Sequence

from alpr_tf.cli.terminal import complain
from alpr_tf.core.errors import AlprError
from alpr_tf.io.folders import Input, find_inputs
from alpr_tf.io.urls import is_url, without_secrets


def inputs_of(paths: Sequence[str], suffixes: frozenset[str]) -> tuple[list[Input], bool]:
    """The files to work on, and whether a folder held none, which is reported."""
    for path in paths:
        shown = without_secrets(path)
        if is_url(path):
            raise AlprError(f"{shown} is a URL; only track reads those")
        if shown != path and not os.path.exists(path):
            raise AlprError(f"{shown}: no such file, and only track reads URLs")
    inputs = list(find_inputs(paths, suffixes))
    fruitful = {item.root or item.path for item in inputs}
    empty = [path for path in paths if path not in fruitful]
    for folder in empty:
        complain(f"{folder}: no photos in this folder")
    return inputs, bool(empty)
