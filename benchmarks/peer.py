"""RapidOCR, a general text reader, scored generously as a plate reader."""

from pathlib import Path

import numpy as np
from rapidocr import RapidOCR

from alpr_tf import Plate
from alpr_tf.core.alphabet import clean, fold
from alpr_tf.core.geometry import box_corners
from alpr_tf.data.labels import Sample

Line = tuple[str, np.ndarray]


class Peer:
    def __init__(self, threads: int) -> None:
        self._engine = RapidOCR(
            params={
                "Global.log_level": "critical",
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            }
        )

    def lines(self, photo: Path | np.ndarray) -> list[Line]:
        """Each line's text and centre, in a file or BGR pixels."""
        found = self._engine(photo)
        texts = getattr(found, "txts", None) or ()
        return [(clean(text), found.boxes[i].mean(axis=0)) for i, text in enumerate(texts)]

    @staticmethod
    def plates(lines: list[Line], sample: Sample) -> list[Plate]:
        """It has read a plate if any run of its lines inside the labelled box is the text."""
        plates = []
        for label in sample.plates:
            box = np.array([0, 0, 1e9, 1e9]) if label.box is None else label.box
            inside = [text for text, at in lines if (box[:2] <= at).all() and (at <= box[2:]).all()]
            runs = ("".join(inside[i:j]) for j in range(len(inside) + 1) for i in range(j))
            text = next((run for run in runs if fold(run) == fold(label.text or "")), "")
            plates.append(Plate(text, 1.0, tuple(box), tuple(box_corners(box))))
        return plates
