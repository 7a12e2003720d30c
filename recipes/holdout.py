"""The part of the training data that the shipped model never trains on."""

from alpr_tf.data.labels import Sample, split

_PLATES_SHARE = 0.06
_NO_PLATES_SHARE = 0.4


def hold_out(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Training and validation photos. False alarms are rare, so measuring them takes more."""
    scarce = [sample for sample in samples if sample.image.parent.parent.name == "no-plates"]
    others = [sample for sample in samples if sample.image.parent.parent.name != "no-plates"]
    (train, held), (train_empty, held_empty) = (
        split(others, _PLATES_SHARE),
        split(scarce, _NO_PLATES_SHARE),
    )
    return train + train_empty, held + held_empty
