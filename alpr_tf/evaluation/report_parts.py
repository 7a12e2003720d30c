"""The parts of a self-contained HTML page. Each escapes its texts, and returns markup."""

import base64
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

import numpy as np

from alpr_tf.core.errors import ImageError
from alpr_tf.core.files import atomic
from alpr_tf.core.normalise import for_display
from alpr_tf.data.sheet import Outline, close_up
from alpr_tf.io.images import load_image

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1120px; margin: 2em auto; padding: 0 1em;
       color: #1b1f24; background: white }
h1 { font-size: 1.5em; overflow-wrap: anywhere } h2 { margin: 1.6em 0 0.2em; font-size: 1.2em }
p, small { color: #57606a } .wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.scores th, .scores td { padding: 0.3em 0.7em; text-align: right; border-bottom: 1px solid #d8dee4 }
.scores tr > :first-child { text-align: left }
.matrix { font-size: 11px; text-align: center }
.matrix td { min-width: 20px; height: 20px; padding: 0; border: 1px solid #eaeef2 }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(208px, 1fr)); gap: 14px }
figure { margin: 0; overflow-wrap: anywhere } small { display: block; font-size: 11px }
figure img { width: 100%; height: 112px; object-fit: contain; background: #f0f2f4 }
bdo { font: bold 15px monospace } svg { max-width: 100% }
svg text { font-size: 12px; fill: #57606a }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_PICTURE = (312, 168)
_BINS = 10
_PLOT, _LEFT, _TOP = 320, 66, 26


def write_page(file: Path, title: str, sections: Iterable[str]) -> None:
    page = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>\n"
    )
    with atomic(file) as draft:
        draft.write_text(page + "\n".join(sections) + "</html>\n", "utf-8", "backslashreplace")


def section(title: str, note: str, markup: str) -> str:
    """Nothing at all without `markup`."""
    return markup and f"<h2>{escape(title)}</h2><p>{escape(note)}</p>{markup}"


def score_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    lines = (
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
        for tag, row in zip(["th"] + ["td"] * len(rows), rows, strict=False)
    )
    return f'<div class="wide"><table class="scores">{"".join(lines)}</table></div>'


def confusion_matrix(pairs: Mapping[tuple[str, str], int]) -> str:
    """Counts of (truth, answer). The empty name, for no character, comes last."""
    names = sorted({name for pair in pairs for name in pair}, key=lambda name: (not name, name))
    shown = {name: escape(name) or "∅" for name in names}
    most = max((count for (true, said), count in pairs.items() if true != said), default=1)

    def cell(true: str, said: str) -> str:
        if not (count := pairs.get((true, said))):
            return "<td></td>"
        strength = 0.2 + 0.6 * math.sqrt(count / most)
        colour = "#dafbe1" if true == said else f"rgba(240,70,60,{strength:.2f})"
        title = f"{shown[true]} read as {shown[said]}: {count}"
        return f'<td style="background:{colour}" title="{title}">{count}</td>'

    head = "".join(f"<th>{name}</th>" for name in shown.values())
    body = "".join(
        f"<tr><th>{shown[true]}</th>{''.join(cell(true, said) for said in names)}</tr>"
        for true in names
    )
    table = f'<table class="matrix"><tr><th></th>{head}</tr>{body}</table>'
    return f'<div class="wide">{table}</div>' if names else ""


def calibration_bins(outcomes: Sequence[tuple[float, bool]]) -> list[tuple[float, float, int]]:
    """For each tenth of confidence that has any: its mean, the share that is right, the count."""
    values = np.array(outcomes, float).reshape(-1, 2)
    bins = np.minimum((values[:, 0] * _BINS).astype(int), _BINS - 1)
    groups = (values[bins == index] for index in np.unique(bins))
    return [(group[:, 0].mean(), group[:, 1].mean(), len(group)) for group in groups]


def calibration_plot(outcomes: Sequence[tuple[float, bool]]) -> str:
    """Each reading's confidence, and whether it was right."""
    if not (bins := calibration_bins(outcomes)):
        return ""

    def at(confidence: float, share: float) -> tuple[int, int]:
        return round(_LEFT + confidence * _PLOT), round(_TOP + (1 - share) * _PLOT)

    def line(start: tuple[int, int], end: tuple[int, int], colour: str) -> str:
        return f'<path d="M{start[0]} {start[1]}L{end[0]} {end[1]}" stroke="{colour}"/>'

    def label(x: float, y: float, text: object, more: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="middle" {more}>{text}</text>'

    marks = [line(at(0, 0), at(1, 1), "#8c959f")]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        marks += [
            line(at(tick, 0), at(tick, 1), "#eaeef2"),
            line(at(0, tick), at(1, tick), "#eaeef2"),
        ]
        marks.append(label(at(tick, 0)[0], _TOP + _PLOT + 20, f"{tick:.0%}"))
        marks.append(label(_LEFT - 20, at(0, tick)[1] + 4, f"{tick:.0%}"))
    for confidence, share, count in bins:
        (x, y), radius = at(confidence, share), 3 + 7 * math.sqrt(count / len(outcomes))
        marks.append(f'<circle cx="{x}" cy="{y}" r="{radius:.1f}" fill="#0969da" opacity="0.8"/>')
        marks.append(label(x, y - radius - 2, count))
    marks.append(label(_LEFT + _PLOT / 2, _TOP + _PLOT + 38, "confidence"))
    marks.append(label(-_TOP - _PLOT / 2, 14, "right", 'transform="rotate(-90)"'))
    error = sum(abs(confidence - share) * count for confidence, share, count in bins) / len(
        outcomes
    )
    return (
        f'<svg width="{_LEFT + _PLOT + 24}" height="{_TOP + _PLOT + 44}" role="img" '
        f'aria-label="Calibration plot">{"".join(marks)}</svg>'
        f"<p>Expected calibration error: {100 * error:.1f} points, of {len(outcomes)} readings.</p>"
    )


def card(
    photo: Path, texts: Mapping[str, str], source: str, outlines: Sequence[Outline] = ()
) -> str:
    """A picture above named texts, which run left to right in any script, as on the plate."""
    try:
        close_up(load_image(photo, "RGB"), outlines, _PICTURE).save(
            data := io.BytesIO(), "JPEG", quality=88
        )
        encoded = base64.b64encode(data.getvalue()).decode()
        picture = f'<img alt="" src="data:image/jpeg;base64,{encoded}">'
    except ImageError as error:
        picture = f"<p>{escape(str(error))}</p>"
    lines = "".join(
        f'<div>{escape(name)} <bdo dir="ltr">{escape(for_display(text))}</bdo></div>'
        for name, text in texts.items()
    )
    return (
        f"<figure>{picture}<figcaption>{lines}<small>{escape(source)}</small></figcaption></figure>"
    )


def cards(made: Iterable[str]) -> str:
    markup = "".join(made)
    return markup and f'<div class="cards">{markup}</div>'
