"""Best-path CTC decoding in NumPy, the twin of `layers.ctc.best_path`."""

import numpy as np

from alpr_tf.core.alphabet import BLANK


def emissions(path: np.ndarray) -> np.ndarray:
    """The steps of a path `(T,)` at which a new character starts."""
    starts = path != BLANK
    starts[1:] &= path[1:] != path[:-1]
    return np.flatnonzero(starts)


def text_probability(probabilities: np.ndarray, classes: np.ndarray) -> float:
    """The probability of a text, summed over all its paths through `probabilities (T, C)`."""
    states = np.full(2 * len(classes) + 1, BLANK)
    states[1::2] = classes
    may_skip = [False, False, *(states[2:] != states[:-2]).tolist()]
    # Few states carry any weight at a step, so following just those beats array arithmetic.
    alive = {0: 1.0}
    for step in probabilities[:, states].tolist():
        reached: dict[int, float] = {}
        for state, weight in alive.items():
            for target in range(state, min(state + 3, len(step))):
                if target < state + 2 or may_skip[target]:
                    reached[target] = reached.get(target, 0.0) + weight * step[target]
        least = 1e-7 * max(reached.values(), default=0.0)
        alive = {state: weight for state, weight in reached.items() if weight > least}
    return min(1.0, sum(weight for state, weight in alive.items() if state >= len(states) - 2))
