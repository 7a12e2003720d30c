"""An evaluation as one page: scores, confusions, calibration and the worst mistakes."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

import numpy as np

from alpr_tf.core.alphabet import edit_distance, fold
from alpr_tf.core.plate import Plate
from alpr_tf.data.samples import MODEL, Label, Sample
from alpr_tf.data.sheet import LABEL_COLOUR
from alpr_tf.evaluation import report_parts as parts
from alpr_tf.evaluation.characters import CharacterScores
from alpr_tf.evaluation.metrics import match

_READING_COLOUR = "#ff5040"
_MOST_CARDS = 30
_SCORES = (
    "In percent. recall: labelled plates that were found. precision: readings that are labelled "
    "plates. exact: texts read without a fault. folded: the same, with O as 0 and I as 1. cer: "
    "wrong characters. extra: unlabelled readings a photo. end_to_end and detection_only: the "
    "protocols of Li, Wang and Shen."
)
_MATRIX = "A row is the label, and a column what was read."
_CALIBRATION = (
    "Readings in ten steps of confidence, each with its count. A point below the diagonal is "
    "overconfident."
)

_Mistake = tuple[Sample, Label | None, Plate | None]


class PlateReport:
    """Takes a set's readings one photo at a time, and keeps only counts and the worst ones."""

    def __init__(self) -> None:
        self.pairs: Counter[tuple[str, str]] = Counter()
        self.outcomes: list[tuple[float, bool]] = []
        self._counts: Counter[str] = Counter()
        self._worst: dict[str, list[tuple[float, _Mistake]]] = {
            kind: [] for kind in ("Misread plates", "Missed plates", "Readings without a label")
        }

    def add(self, sample: Sample, plates: Sequence[Plate]) -> None:
        matches = match(sample.plates, plates)
        for label, plate in zip(sample.plates, matches, strict=True):
            self._counts[MODEL] += label.text_source == MODEL
            if plate is None:
                width = 0 if label.box is None else label.box[2] - label.box[0]
                self._keep("Missed plates", width, (sample, label, None))
            elif label.text:
                self.pairs.update(aligned(label.text, plate.text))
                is_close = fold(plate.text) == fold(label.text)
                self.outcomes.append((plate.confidence, is_close))
                if plate.text != label.text:
                    self._keep(
                        "Misread plates", plate.confidence - is_close, (sample, label, plate)
                    )
        for plate in (plate for plate in plates if plate not in matches):
            self._keep("Readings without a label", plate.confidence, (sample, None, plate))
            self.outcomes += [] if sample.plates else [(plate.confidence, False)]

    def _keep(self, kind: str, badness: float, mistake: _Mistake) -> None:
        self._counts[kind] += 1
        worst = [*self._worst[kind], (badness, mistake)]
        self._worst[kind] = sorted(worst, key=lambda item: -item[0])[:_MOST_CARDS]

    def write(self, file: Path, title: str, rows: Sequence[Sequence[str]]) -> None:
        """`rows` are the scores as the command prints them."""
        drafts = self._counts[MODEL]
        warning = f" {drafts} of the labels are model-labelled, and may be wrong." * bool(drafts)
        matrix = parts.confusion_matrix(self.pairs)
        sections = [
            parts.section("Scores", _SCORES + warning, parts.score_table(rows)),
            parts.section("Confusion matrix", f"{_MATRIX} ∅ is no character.", matrix),
            parts.section(
                "Calibration",
                f"{_CALIBRATION} O counts as 0 and I as 1.",
                parts.calibration_plot(self.outcomes),
            ),
        ]
        for kind, worst in self._worst.items():
            first = "largest" if kind == "Missed plates" else "most confident"
            note = f"{len(worst)} of {self._counts[kind]}, the {first} first."
            pictures = parts.cards(_card(*mistake) for _, mistake in worst)
            sections.append(
                parts.section(kind, f"{note} Labels are green, readings red.", pictures)
            )
        parts.write_page(file, title, sections)


def aligned(truth: str, read: str) -> Iterator[tuple[str, str]]:
    """Each character and what it was read as. A lost or added one is paired with ""."""
    changed = sum(a != b for a, b in zip_longest(truth, read))
    if changed == edit_distance(truth, read):
        yield from zip_longest(truth, read, fillvalue="")
        return
    for _, a, b, c, d in SequenceMatcher(None, truth, read).get_opcodes():
        yield from zip_longest(truth[a:b], read[c:d], fillvalue="")


def _card(sample: Sample, label: Label | None, plate: Plate | None) -> str:
    texts, outlines = {}, []
    if label:
        texts["label"] = label.text or "(no text)"
        outlines += [] if (outline := label.outline()) is None else [(outline, LABEL_COLOUR)]
    if plate:
        texts["read"] = f"{plate.formatted} {plate.confidence:.0%}"
        outlines.append((np.array(plate.corners), _READING_COLOUR))
    origin = os.path.basename((label and label.origin) or sample.origin)
    source = ", ".join(filter(None, dict.fromkeys((sample.image.name, origin))))
    return parts.card(sample.image, texts, source, outlines)


def write_character_report(
    file: Path, title: str, rows: Sequence[Sequence[str]], scores: CharacterScores
) -> None:
    """The same page for a character classifier."""
    answers = [(true, answer) for true, answer in scores.answers if answer.label is not None]
    pairs = Counter((true, answer.label or "") for true, answer in answers)
    outcomes = [(answer.confidence, answer.label == true) for true, answer in answers]
    worst = scores.mistakes[: 2 * _MOST_CARDS]
    pictures = (
        parts.card(
            photo := Path(str(answer.source)),
            {"label": true, "read": f"{answer.label} {answer.confidence:.0%}"},
            photo.name,
        )
        for true, answer in worst
    )
    note = f"{len(worst)} of {len(scores.mistakes)}, the most confident first."
    sections = [
        parts.section("Scores", "Accuracy is in percent.", parts.score_table(rows)),
        parts.section("Confusion matrix", _MATRIX, parts.confusion_matrix(pairs)),
        parts.section("Calibration", _CALIBRATION, parts.calibration_plot(outcomes)),
        parts.section("Mistakes", note, parts.cards(pictures)),
    ]
    parts.write_page(file, title, sections)
