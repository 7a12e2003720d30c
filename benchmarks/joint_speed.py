"""`joint_small`'s time a photo, and the share of it that NMS takes."""

import argparse
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from alpr_tf import PlateReader, create_model
from alpr_tf.core.resample import shrink
from alpr_tf.data.labels import read_labels
from alpr_tf.io.images import load_image


def milliseconds(work: Callable[..., Any], inputs: list[Any]) -> float:
    work(*inputs[0])
    start = time.perf_counter()
    for arguments in inputs:
        work(*arguments)
    return 1000 * (time.perf_counter() - start) / len(inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a labelled set")
    parser.add_argument("--model", default="joint_small")
    args = parser.parse_args()
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    files = [sample.image for sample in read_labels(args.data)][::4]
    whole = milliseconds(PlateReader(args.model).read, [(file,) for file in files])

    model = create_model(args.model)
    parts, propose, detect = (
        model.parts,
        model.get_layer("proposals"),
        model.get_layer("detections"),
    )

    @tf.function(reduce_retracing=True)
    def before_nms(photo: Any) -> Any:
        features = parts.backbone(model.get_layer("pad")(photo))
        rpn = (*parts.rpn(features), parts.anchors(features))
        proposals, scores = propose(*rpn)
        regions, boxes = parts.pool(features, proposals)
        return rpn, (*parts.detection(regions), boxes, scores)

    @tf.function(reduce_retracing=True)
    def nms(rpn: Any, head: Any) -> Any:
        """Both rounds, with the ranking and decoding of their boxes."""
        return propose(*rpn), detect(*head)

    inputs = []
    sides = model.config.test_sides
    for image, side in product(map(load_image, files), sides):
        size = np.array(image.shape[::-1]) * min(side / min(image.shape), model.config.max_zoom)
        inputs.append(
            before_nms(tf.constant(shrink(image, tuple(size.astype(int)))[0][None, ..., None]))
        )
    milliseconds(nms, inputs)  # Traces the sizes.
    share = milliseconds(nms, inputs) * len(sides)
    print(f"{whole:.0f} ms a photo on one thread; NMS {share:.1f} ms, {100 * share / whole:.1f}%")


if __name__ == "__main__":
    main()
