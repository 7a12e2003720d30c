"""One stage of `spotter`'s recipe: Muon for a number of minutes, on real and rendered plates."""

import time
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import keras

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.presets import WEIGHTS
from alpr_tf.data.labels import Sample
from alpr_tf.models.spotter import Spotter
from alpr_tf.models.weights import assign_weights, read_weights, save_weights
from alpr_tf.pipelines.batches import forked_batches, training_batches
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.synth.fonts import Fonts
from alpr_tf.training.clock import CHECKPOINT, Clock
from alpr_tf.training.muon import ConvolutionMuon


@dataclass(frozen=True)
class Stage:
    """The defaults suit two CPU cores."""

    minutes: float = 100.0
    photos: int = 6
    crops: int = 48
    learning_rate: float = 1.5e-3
    weight_decay: float = 0.05
    text_knee: float = 0.0
    steps_per_epoch: int = 50
    seed: int = 0


class _StageClock(Clock):
    """Keeps a weights file beside the checkpoint, to package or go on from at any time."""

    def save(self) -> None:
        super().save()
        save_weights(self.model, self.file.with_name(WEIGHTS))


def run_stage(
    stage: Stage,
    samples: list[Sample],
    fonts: Fonts,
    folder: Path,
    start: Path | None = None,
    workers: int = 0,
) -> None:
    """Train on `samples` and rendered plates, from the weights file `start` or from scratch."""
    corpus = Corpus(samples, Alphabet(), fonts, cache_bytes=6 << 30)
    seed = stage.seed + int((folder / CHECKPOINT).exists()) * time.time_ns() % 10**6
    if workers:
        corpus.preload()
    source = partial(training_batches, corpus, stage.photos, stage.crops)
    with forked_batches(source, seed, workers) as batches:
        model = _compiled(stage, start)
        clock = _StageClock(model, folder, asdict(stage), 60 * stage.minutes, warm_up=400)
        if clock.progress < 1:
            folder.mkdir(parents=True, exist_ok=True)
            model.fit(
                batches,
                epochs=10**6,
                steps_per_epoch=stage.steps_per_epoch,
                callbacks=[clock, keras.callbacks.CSVLogger(folder / "log.csv", append=True)],
                shuffle=False,
                verbose=2,
            )


def _compiled(stage: Stage, start: Path | None) -> Spotter:
    model = Spotter()
    model.text_knee = stage.text_knee
    if start:
        assign_weights(model, read_weights(start))
    layers = (*model.detector.layers, *model.reader.layers)
    hidden = [c.kernel for c in layers if isinstance(c, keras.layers.Conv2D) and not c.use_bias]
    optimizer = ConvolutionMuon(
        hidden, stage.learning_rate, stage.weight_decay, beta_2=0.98, global_clipnorm=10.0
    )
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    optimizer.build(model.trainable_variables)
    model.compile(optimizer, auto_scale_loss=False)
    return model
