"""Training the first paper's models for a fixed number of steps, as its comparison needs."""

from collections.abc import Sequence
from pathlib import Path

import keras
from muon import ConvolutionMuon

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.joint.batches import joint_batches
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.synth.fonts import Fonts

STEPS_AN_EPOCH = 250
_WARM_UP_STEPS = 200
_OUTER_LAYERS = ("stem", "scores", "offsets", "characters")


def slim_optimizer(model: ZooModel, steps: int, rate: float) -> keras.optimizers.Optimizer:
    """Muon on a cosine. Each weight is clipped alone, which keeps the two stages independent."""
    warm_up = min(_WARM_UP_STEPS, steps // 10)
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warm_up, warmup_target=rate, warmup_steps=warm_up
    )
    hidden = [
        weight
        for weight in model.trainable_variables
        if weight.name.endswith("kernel") and weight.path.split("/")[-2] not in _OUTER_LAYERS
    ]
    optimizer = ConvolutionMuon(hidden, schedule, 0.03, beta_2=0.98, clipnorm=5.0)
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    return optimizer


def train_steps(
    model: ZooModel, samples: Sequence[Sample], steps: int, folder: Path, fonts: Fonts, seed: int
) -> None:
    """Fit a compiled model. It is backed up in `folder`, from where the same call resumes."""
    corpus = Corpus(samples, Alphabet(model.config.alphabet), fonts, cache_bytes=4 << 30)
    model.optimizer.build(model.trainable_variables)
    folder.mkdir(parents=True, exist_ok=True)
    backup = keras.callbacks.BackupAndRestore(folder / "backup", delete_checkpoint=False)
    log = keras.callbacks.CSVLogger(folder / "log.csv", append=True)

    logged = folder / "log.csv"  # A resumed run must not see its first batches again.
    seed += 1000 * len(logged.read_text().splitlines()) if logged.exists() else 0
    model.fit(
        joint_batches(corpus, model.config, seed=seed),
        epochs=-(-steps // STEPS_AN_EPOCH),
        steps_per_epoch=min(steps, STEPS_AN_EPOCH),
        callbacks=[backup, log],
        shuffle=False,
        verbose=2,
    )
