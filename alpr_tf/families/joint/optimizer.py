"""Li, Wang and Shen's schedule, as an optimiser (section III-B)."""

from typing import Any

import keras
from keras import ops

from alpr_tf.families.joint.backbones import VGG_PREFIX

PAPER_STEPS, AOLP_STEPS = 200_000, 15_000


@keras.saving.register_keras_serializable("alpr_tf")
class PaperAdam(keras.optimizers.Adam):
    """Adam with two rates. The backbone's is a tenth of `learning_rate`, until it freezes.

    The other weights' rate halves every `halving_steps`, down to that same tenth.
    """

    def __init__(
        self,
        learning_rate: float = 1e-4,
        halving_steps: int = 10_000,
        backbone_steps: int = 50_000,
        **options: Any,
    ) -> None:
        super().__init__(learning_rate, **options)
        self.halving_steps, self.backbone_steps = halving_steps, backbone_steps

    def build(self, variables: list[Any]) -> None:
        super().build(variables)
        self._in_backbone = [v.path.split("/")[-2].startswith(VGG_PREFIX) for v in variables]

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        step = ops.cast(self.iterations, "float32")
        if self._in_backbone[self._get_variable_index(variable)]:
            share = ops.where(step < self.backbone_steps, 0.1, 0.0)
        else:
            share = ops.maximum(ops.power(0.5, ops.floor(step / self.halving_steps)), 0.1)
        super().update_step(gradient, variable, learning_rate * share)

    def get_config(self) -> dict[str, Any]:
        steps = {"halving_steps": self.halving_steps, "backbone_steps": self.backbone_steps}
        return {**super().get_config(), **steps}
