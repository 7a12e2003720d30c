"""Best-path CTC decoding in NumPy, the twin of `layers.ctc.best_path`."""

import numpy as np

from alpr_tf.core.alphabet import BLANK

_SURE = 1 - 1e-5


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def emissions(path: np.ndarray) -> np.ndarray:
    """The steps of a path `(T,)` at which a new character starts."""
    starts = path != BLANK
    starts[1:] &= path[1:] != path[:-1]
    return np.flatnonzero(starts)


def text_probability(probabilities: np.ndarray, classes: np.ndarray) -> float:
    """The probability of a text, summed over all its paths through `probabilities (T, C)`."""
    states = np.full(2 * len(classes) + 1, BLANK)
    states[1::2] = classes
    size = len(states)
    moves = np.zeros(size * size)  # Its diagonals: stay, go on, and skip a blank.
    moves[:: size + 1] = moves[1 :: size + 1] = 1
    moves[2 : size * (size - 2) : size + 1] = states[2:] != states[:-2]
    matters = probabilities[:, BLANK] < _SURE  # A run of sure blanks acts as its first.
    matters[1:] |= matters[:-1]
    matters[0] = True
    # The forward algorithm is a product of one matrix a step. Taking pairs saves Python's time.
    steps = moves.reshape(size, size) * probabilities[matters][:, None, states]
    while len(steps) > 1:
        if len(steps) % 2:
            steps[-2] = steps[-2] @ steps[-1]
        steps = steps[:-1:2] @ steps[1::2]
    return min(1.0, float(steps[0, 0, -2:].sum()))
