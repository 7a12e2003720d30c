"""Which batches the first paper's models learn from, and how many make an epoch."""

import math
from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from alpr_tf.families.joint.batches import joint_batches, joint_validation_batches
from alpr_tf.pipelines.batches import Batch
from alpr_tf.pipelines.feeds import Feed


class JointFeed(Feed):
    def batches(self, seed: int) -> Iterator[Batch]:
        return joint_batches(self.corpus, self.config, self.batch_size, seed)

    def validation(self) -> Iterator[Batch]:
        return joint_validation_batches(self.corpus, self.config, self.batch_size)

    @property
    def training_steps(self) -> int:
        """About one look at each real plate."""
        examples = max(len(self.corpus.crops), len(self.corpus.scenes))
        return math.ceil(examples / (self.batch_size or self.config.batch_size))

    @property
    def has_validation(self) -> bool:
        """Only a model that learns from windows takes crops."""
        return bool(self.corpus.scenes or (self.corpus.crops and self.config.window))

    def signature(self, batch: Batch) -> Any:
        """The photos vary in size."""
        inputs, targets = super().signature(batch)
        photos = tf.TensorSpec((None, None, None, self.config.channels), tf.uint8)
        return inputs | {"photos": photos}, targets
