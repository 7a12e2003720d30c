import random

import numpy as np
import pytest

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.ctc import emissions
from alpr_tf.core.scripts import WORLD_CHARACTERS
from alpr_tf.families.spotter.text_layouts import TextLayouts, layouts_allowing, script_patterns
from alpr_tf.synth.plates import PlateRenderer
from alpr_tf.synth.world import LAYOUTS

ALPHABET = Alphabet(WORLD_CHARACTERS)
PATTERNS = script_patterns(pattern for layout in LAYOUTS for pattern in layout.text_patterns)
RULES = TextLayouts(PATTERNS, WORLD_CHARACTERS)


def fits(text):
    return RULES.fits(ALPHABET.encode(text, len(text)))


def probabilities(*positions):
    """Each position is a text of clear characters, or the chances of one; "" is the blank."""
    steps = [
        one for p in positions for one in ([p] if isinstance(p, dict) else [{c: 1} for c in p])
    ]
    odds = np.full((40, ALPHABET.classes), 1e-7, np.float32)
    odds[:, 0] = 1
    for i, chances in enumerate(steps):
        odds[2 * i, 0] = 1e-7
        for character, chance in chances.items():
            odds[2 * i, ALPHABET.encode(character, 1)[0]] = chance
    return odds / odds.sum(axis=1, keepdims=True)


SETTLED = [
    (("品", {"山": 0.6, "川": 0.3, "口": 0.1}, "333む2015"), "品川333む2015"),
    (({"福": 0.5, "横": 0.4, "": 0.1}, "浜332ぬ80"), "横浜332ぬ80"),
    (("川", {"": 0.8, "A": 0.2}, "019W2"), "川A019W2"),
    (("3398ص", {"0": 0.6, "ل": 0.4}), "3398صل"),
    (("AB12", {"川": 0.55, "H": 0.45}, "CD"), "AB12HCD"),
    (("12가3456", {"1": 0.6, "": 0.4}), "12가3456"),
    (("34", {"사": 0.7, "서": 0.3}, "2036"), "34서2036"),
    (("서울34", {"사": 0.7, "서": 0.3}, "2036"), "서울34사2036"),
    # A clear character stays, though the text then fits nothing.
    (("品", {"山": 0.95, "川": 0.05}, "333む2015"), "品山333む2015"),
    (("12가3456", {"1": 0.95, "": 0.05}), "12가34561"),
    (("AB12川CD",), "AB12川CD"),
]


@pytest.mark.parametrize(("positions", "text"), SETTLED)
def test_only_doubtful_characters_are_settled(positions, text):
    path = RULES.likeliest_path(probabilities(*positions))
    assert ALPHABET.decode(path[emissions(path)]) == text


def test_every_rendered_text_fits():
    rng, renderer = random.Random(0), PlateRenderer()
    assert [t for t in (renderer.render(rng).label.text for _ in range(400)) if not fits(t)] == []


@pytest.mark.parametrize(
    "text", ["川L0Q87", "京都302れ", "東京500さ1395", "12가345", "12가ก3456", "26م2587", "1ب2ج3"]
)
def test_misreadings_fit_nothing(text):
    assert not fits(text)


def test_a_users_own_texts_free_their_script_alone():
    assert layouts_allowing(PATTERNS, ["AB123", "12가3456", "Ж123ЖЖ"]) == PATTERNS
    rules = TextLayouts(layouts_allowing(PATTERNS, ["12가3456", "ب12345"]), WORLD_CHARACTERS)
    assert "가" in rules.bound and "ب" not in rules.bound
