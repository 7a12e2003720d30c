"""Holding a text in a script other than Latin against the layouts of that script.

Latin plates come in every order of letters and digits. Those of the other scripts follow a few
public standards, so a text that fits none is misread. The exported graphs run this code too.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from alpr_tf.core.alphabet import BLANK, DEFAULT_CHARACTERS, DIGITS, LETTERS
from alpr_tf.core.plate import SURE
from alpr_tf.core.scripts import MARKED_LETTERS
from alpr_tf.families.spotter.rules import LEAST_LAYOUT_ODDS
from alpr_tf.synth.texts import CHOICES, POSITION, UNREAD, characters_of

_LATIN = frozenset(DIGITS + LETTERS + MARKED_LETTERS)
_LONGEST = 16
# The reader may take O for 0 and I for 1, and real plates break the rule against leading zeros.
_LOOSE_CHOICES = {**CHOICES, "D": DIGITS + "OI", "L": LETTERS + "01", "G": (*CHOICES["G"], *"OI")}
_AS_ANY_DIGIT = str.maketrans("N" + DIGITS, "D" * 11, UNREAD + "/")
_TINY = 1e-12


def script_patterns(patterns: Iterable[str]) -> tuple[str, ...]:
    """Of the renderer's patterns, those in other scripts, as `SpotterConfig.layouts` has them."""
    foreign = (pattern for pattern in patterns if not characters_of(pattern) <= _LATIN)
    return tuple(sorted({pattern.translate(_AS_ANY_DIGIT) for pattern in foreign}))


def layouts_allowing(layouts: Sequence[str], texts: Iterable[str]) -> tuple[str, ...]:
    """`layouts` without those of each script in which one of a user's `texts` fits none."""
    distinct = {text for text in texts if not text.isascii()}
    alphabet = "".join(sorted(set(DEFAULT_CHARACTERS).union(*distinct)))
    known, unbound = TextLayouts(layouts, alphabet), set[str]()
    for text in distinct:
        if not known.fits(np.array([alphabet.index(c) + 1 for c in text])):
            unbound |= set(text) - _LATIN
    return tuple(layout for layout in layouts if not characters_of(layout) & unbound)


class TextLayouts:
    """The texts that a model's `layouts` allow. A character that none of them names is free.

    Each allowed form is a row of `_forms`, whose entries are classes or, after those, sets of them.
    A method that takes `xp` runs on NumPy, and on `graph_ops.texts.GRAPH_OPS`.
    """

    def __init__(self, layouts: Sequence[str], alphabet: str) -> None:
        self._class_of = {character: i + 1 for i, character in enumerate(alphabet)}
        self.bound = frozenset(characters_of("".join(layouts)) - _LATIN)
        """The characters that may stand only where a layout has them."""
        classes = len(alphabet) + 1
        self._sets = [tuple(sorted(self._classes_of(set(alphabet) - self.bound)))]
        free = [(classes,) * length for length in range(1, _LONGEST + 1)]
        forms = free + sorted({form for layout in layouts for form in self._forms_of(layout)})
        self._forms = np.array([(*f, *[BLANK] * (_LONGEST + 1 - len(f))) for f in forms], np.int32)
        self._lengths = np.array([len(form) for form in forms], np.int32)
        self._members = np.zeros((classes + len(self._sets), classes), bool)
        np.fill_diagonal(self._members, True)
        for i, members in enumerate(self._sets):
            self._members[classes + i, list(members)] = True

    def _classes_of(self, characters: Iterable[str]) -> set[int]:
        return {self._class_of[c] for c in characters if c in self._class_of}

    def _forms_of(self, layout: str) -> Iterable[tuple[int, ...]]:
        positions = []
        for code, optional in POSITION.findall(layout):
            choices = set(_LOOSE_CHOICES.get(code, code))
            if max(map(len, choices)) > 1:  # Names, such as those of Japan's places.
                spelt = (name for name in choices if set(name) <= self._class_of.keys())
                entries = [tuple(self._class_of[c] for c in name) for name in spelt]
            else:
                if (members := tuple(sorted(self._classes_of(choices)))) not in self._sets:
                    self._sets.append(members)
                entries = [(len(self._class_of) + 1 + self._sets.index(members),)]
            positions.append([*entries, ()] if optional else entries)
        return (sum(parts, ())[:_LONGEST] for parts in product(*positions))

    def fits(self, classes: np.ndarray) -> bool:
        """Whether the classes `(L,)` of a text have an allowed form."""
        forms = self._forms[self._lengths == len(classes), : len(classes)]
        return bool(len(forms) and self._members[forms, classes].all(axis=1).any())

    def fits_padded(self, classes: Any, xp: Any) -> Any:
        """`fits` for a graph, whose classes `(T,)` are padded with blanks."""
        places = self._forms * self._members.shape[1] + classes[: _LONGEST + 1]
        return xp.any(xp.all(xp.take(self._members.ravel(), places), axis=1))

    def likeliest_path(self, probabilities: Any, xp: Any = np) -> Any:
        """The path `(T,)` through `(T, C)` of the likeliest allowed text, or else the best path.

        A text of L characters takes the L steps at which one most likely starts. No character
        that the reader is sure of is changed or left out.
        """
        steps, classes = probabilities.shape
        best_path = xp.argmax(probabilities, axis=1)
        written = probabilities * (np.arange(classes) != BLANK).astype(np.float32)
        before = xp.concatenate([written[:1] * 0, written[:-1]], axis=0)
        starting = written * (1 - before)
        starts = xp.sum(starting, axis=1)
        is_clear = xp.max(starting, axis=1) >= SURE
        starting = xp.where(is_clear[:, None] & (starting < SURE), 0.0, starting)
        unused = xp.log(xp.where(is_clear, _TINY, 1 - xp.minimum(starts, 0.999)))
        set_best = xp.max(starting[:, None] * self._members[classes:].astype(np.float32), axis=2)
        entries = xp.log(xp.concatenate([starting, set_best], axis=1) + _TINY)

        # For each length, which step each position takes: (lengths, positions, T).
        order = starts - np.arange(steps, dtype=np.float32) * 1e-7
        rank = xp.sum(xp.where(order[None] > order[:, None], 1.0, 0.0), axis=1)
        counts = np.arange(_LONGEST + 1, dtype=np.float32)
        used = xp.where(rank[None] < counts[:, None], 1.0, 0.0)
        position = xp.matmul(used, np.triu(np.ones((steps, steps), np.float32))) - 1
        takes = xp.where(xp.abs(position[:, None] - counts[:, None]) < 0.5, used[:, None], 0.0)

        table = xp.reshape(xp.matmul(xp.reshape(takes, (-1, steps)), entries), (-1,))
        rows = self._lengths[:, None] * (_LONGEST + 1) + np.arange(_LONGEST + 1, dtype=np.int32)
        scores = xp.sum(xp.take(table, rows * len(self._members) + self._forms), axis=1)
        scores += xp.take(xp.sum((1 - used) * unused, axis=1), self._lengths)
        winner = xp.argmax(scores, axis=0)

        form = xp.take(self._forms, winner, axis=0)
        allowed = xp.where(xp.take(self._members, form, axis=0), 1.0, 0.0)
        at_steps = xp.transpose(xp.take(takes, xp.take(self._lengths, winner), axis=0))
        path = xp.argmax(xp.matmul(at_steps, allowed) * starting, axis=1)
        own_score = xp.sum(xp.log(xp.max(probabilities, axis=1)))
        return xp.where(
            xp.max(scores) - own_score > float(np.log(LEAST_LAYOUT_ODDS)), path, best_path
        )


text_layouts = lru_cache(maxsize=8)(TextLayouts)
