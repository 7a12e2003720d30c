"""Training the first paper's models for a fixed number of steps, as its comparison needs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.geometry import iou
from alpr_tf.core.images import load_image
from alpr_tf.core.presets import Preset
from alpr_tf.data.labels import Sample
from alpr_tf.data.synth.fonts import Fonts
from alpr_tf.models.base import ZooModel
from alpr_tf.models.registry import load_model
from alpr_tf.pipelines.corpus import SCENE_PIXELS, Corpus
from alpr_tf.pipelines.joint import joint_batches

STEPS_AN_EPOCH = 250
_WARM_UP_STEPS = 200
_THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def slim_optimizer(steps: int, rate: float = 2.5e-3) -> keras.optimizers.Optimizer:
    """AdamW on a cosine. Each weight is clipped alone, which keeps the two stages independent."""
    warm_up = min(_WARM_UP_STEPS, steps // 10)
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warm_up, warmup_target=rate, warmup_steps=warm_up
    )
    optimizer = keras.optimizers.AdamW(schedule, 0.03, beta_2=0.98, clipnorm=5.0)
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


def best_threshold(preset: Preset, samples: Sequence[Sample]) -> float:
    """The detection score with the best F-measure, at an IoU of 0.5, on whole photos."""
    config = replace(preset.config, score_threshold=_THRESHOLDS[0])
    read, scores, hits, plates = load_model(preset, config).photo_reader(), [], [], 0
    for sample in samples:
        image = np.atleast_3d(load_image(sample.image, "RGB" if config.channels == 3 else "L"))
        boxes = [plate.box for plate in sample.plates]
        if image[..., 0].size >= SCENE_PIXELS and all(box is not None for box in boxes):
            found, truth = read(image), np.reshape(np.array(boxes), (-1, 4))
            scores.append(found["score"])
            hits.append((iou(found["box"][:, None], truth) > 0.5).any(axis=1))
            plates += len(truth)
    kept = np.concatenate(scores) > np.array(_THRESHOLDS)[:, None]
    measures = (kept & np.concatenate(hits)).sum(axis=1) / (plates + kept.sum(axis=1))
    return _THRESHOLDS[int(measures.argmax())]
