"""Reading with the first paper's models, by its test protocol."""

from dataclasses import replace
from typing import TYPE_CHECKING

from alpr_tf.core.errors import AlprError
from alpr_tf.families.reading import KerasReading, ReadingOptions

if TYPE_CHECKING:
    from alpr_tf.families.registry import OpenModel

_SIDES = range(32, 4097)


def open_joint_reading(model: "OpenModel", options: ReadingOptions) -> KerasReading:
    """The options may name other test scales than the config's, and the one-plate rule."""
    if not all(side in _SIDES for side in options.scales):
        raise AlprError(
            f"a scale is a photo's shorter side, from {_SIDES[0]} to {_SIDES[-1]} pixels"
        )
    config = replace(
        model.config,
        test_sides=tuple(options.scales) or model.config.test_sides,
        one_plate=options.one_plate or model.config.one_plate,
    )
    return KerasReading(model, ReadingOptions(patterns=options.patterns), config)
