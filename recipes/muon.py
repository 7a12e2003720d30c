"""Muon (Jordan et al. 2024) for convolutions. Keras's own leaves their kernels to Adam."""

from typing import Any

import keras
from keras import ops

_QUINTIC = (3.4445, -4.7750, 2.0315)
_ROUNDS = 5
_MOMENTUM = 0.95
_ADAM_STEP = 0.2
"""The root mean square of Adam's steps. Matching it lets one learning rate serve both."""


def orthogonalised(matrix: Any) -> Any:
    """The matrix with its singular values moved near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return ops.transpose(orthogonalised(ops.transpose(matrix)))
    a, b, c = _QUINTIC
    x = matrix / (ops.sqrt(ops.sum(ops.square(matrix))) + 1e-12)
    x = ops.cast(x, keras.config.dtype_policy().compute_dtype)  # It needs little precision.
    for _ in range(_ROUNDS):
        gram = ops.matmul(x, ops.transpose(x))
        x = a * x + ops.matmul(b * gram + c * ops.matmul(gram, gram), x)
    return ops.cast(x, matrix.dtype)


class ConvolutionMuon(keras.optimizers.AdamW):
    """AdamW, except that the `hidden` kernels step along their orthogonalised momentum."""

    def __init__(self, hidden: list[Any], *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._hidden = frozenset(map(self._var_key, hidden))
        self._factors: dict[Any, float] = {}

    def speed_up(self, variables: list[Any], factor: float) -> None:
        """Multiply the learning rate of some variables."""
        self._factors |= {self._var_key(variable): factor for variable in variables}

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        learning_rate = learning_rate * self._factors.get(self._var_key(variable), 1.0)
        if self._var_key(variable) not in self._hidden:
            super().update_step(gradient, variable, learning_rate)
            return
        momentum = self._momentums[self._get_variable_index(variable)]
        moved = _MOMENTUM * momentum + gradient
        self.assign(momentum, moved)
        step = orthogonalised(ops.reshape(gradient + _MOMENTUM * moved, (-1, variable.shape[-1])))
        size = learning_rate * _ADAM_STEP * max(step.shape) ** 0.5
        self.assign_sub(variable, size * ops.reshape(step, variable.shape))
