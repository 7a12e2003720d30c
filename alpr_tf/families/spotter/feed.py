"""Which batches `spotter` learns from, and how many make an epoch."""

import math
from collections.abc import Iterator

from alpr_tf.families.spotter.batches import training_batches, validation_batches
from alpr_tf.families.spotter.distillation import fine_tuning_batches
from alpr_tf.pipelines.batches import Batch
from alpr_tf.pipelines.feeds import Feed

_CROPS, _CROPS_PER_PHOTO = 32, 8
_PASSES = 3  # Only a part of a batch's crops are real.
_NEW_CHARACTER_STEPS = 50  # New characters need some steps to show any gain.


class SpotterFeed(Feed):
    """A batch holds `batch_size` crops for the reader, and some photos for the detector."""

    @property
    def _crops(self) -> int:
        return self.batch_size or _CROPS

    @property
    def _photos(self) -> int:
        return math.ceil(self._crops / _CROPS_PER_PHOTO)

    def batches(self, seed: int) -> Iterator[Batch]:
        photos = self._photos if self.corpus.scenes else 0
        if self.start:
            return fine_tuning_batches(self.corpus, self.start, photos, self._crops, seed)
        return training_batches(self.corpus, photos, self._crops, seed)

    def validation(self) -> Iterator[Batch]:
        return validation_batches(self.corpus, self.validation_steps, self._crops)

    @property
    def training_steps(self) -> int:
        """About one look at each real plate."""
        steps = _PASSES * self.validation_steps
        if self.start and set(self.config.alphabet) - set(self.start.config.alphabet):
            return max(steps, _NEW_CHARACTER_STEPS)
        return steps

    @property
    def validation_steps(self) -> int:
        crops, scenes = len(self.corpus.crops), len(self.corpus.scenes)
        return math.ceil(max(crops / self._crops, scenes / self._photos))
