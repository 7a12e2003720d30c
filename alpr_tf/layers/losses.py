"""What the families' losses share."""

from typing import Any

from keras import ops


def weighted_mean(values: Any, weights: Any) -> Any:
    weights = ops.cast(weights, "float32")
    return ops.sum(values * weights) / ops.maximum(ops.sum(weights), 1.0)


def softened(loss: Any, knee: float | None) -> Any:
    """Logarithmic past `knee`, so that illegible plates and wrong labels do not drown the rest."""
    return knee * ops.log1p(loss / knee) if knee else loss
