"""One stage of `spotter`'s recipe: Muon for a number of minutes, on real and rendered plates."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import keras
import numpy as np
from muon import ConvolutionMuon

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.files import atomic
from alpr_tf.core.presets import WEIGHTS, Preset
from alpr_tf.data.labels import Sample
from alpr_tf.families.spotter.batches import training_batches
from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.families.spotter.network import Spotter
from alpr_tf.families.weights import assign_weights, named_weights, read_weights
from alpr_tf.pipelines.batches import Batch, Source, forked_batches
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.runtimes import LiteNetwork
from alpr_tf.synth.fonts import Fonts
from alpr_tf.synth.layout import Field, Layout
from alpr_tf.synth.world import LAYOUTS
from alpr_tf.training.clock import CHECKPOINT, Clock

_CHARACTERS_RATE = 3.0  # Most characters are seen once in many steps.


@dataclass(frozen=True)
class Stage:
    """The defaults suit a CPU. `drills` scales the weights of those layouts."""

    minutes: float = 100.0
    photos: int = 6
    crops: int = 48
    learning_rate: float = 1.5e-3
    weight_decay: float = 0.05
    text_knee: float = 0.0
    drills: float = 0.0
    steps_per_epoch: int = 50
    seed: int = 0


def drills() -> list[Layout]:
    """Plates of no country, full of the characters of which a real one has only one or two.

    Each stands as large as on a real plate, so one drill teaches as much of them as several do.
    """
    real = {layout.name: layout for layout in LAYOUTS}
    top_row = Field("JJJ", (0.04, 0.09, 0.96, 0.34), 0.088)
    hiragana = Field("HH", (0.05, 0.55, 0.33, 0.8), row=1)
    number = Field("DDD", (0.4, 0.43, 0.96, 0.91), row=1)
    syllables = Field("QQQQQQQQ|DQQQQ QQD|QDQQ QDQQ", (0.06, 0.16, 0.94, 0.84))
    tall_syllables = Field("QQQQQQQ|DQQQQQD", (0.04, 0.29, 0.96, 0.86))
    consonants = Field("TTTTTT|NTTT TTD", (0.04, 0.12, 0.96, 0.59))
    top_syllables = Field("RQQQ|QQQQQ", (0.16, 0.07, 0.84, 0.34))
    low_syllables = Field("QQQQ", (0.04, 0.42, 0.96, 0.88), row=1)
    arabic_letters = tuple(Field("EEE", (x, 0.45, x + 0.44, 0.89), 0.145) for x in (0.03, 0.53))
    return [
        replace(real["korea-region"], weight=5, fields=(top_syllables, low_syllables)),
        replace(real["japan"], weight=10, fields=(top_row, hiragana, number), marks=()),
        replace(real["korea"], weight=20, fields=(syllables,)),
        replace(real["korea-short"], weight=8, fields=(tall_syllables,)),
        replace(real["thailand"], weight=4, fields=(consonants,)),
        replace(real["egypt"], weight=9, fields=arabic_letters),
        replace(
            real["iran"], weight=2, fields=(Field("FFFFF", (0.12, 0.2, 0.96, 0.87)),), marks=()
        ),
        replace(
            real["umlauts"], weight=7, patterns="LU*UL DDD|UL UU DD|LUU*U DD|UU LU DDD|UC WL D"
        ),
        replace(real["china"], weight=5, patterns="PL.PAPAP|PL.PPPPP"),
        replace(real["words"], weight=8, patterns="S DDDD|SDDDD|S DDD S|S AAAA"),
    ]


def taught(source: Source, teacher: Preset, seed: int) -> Iterator[Batch]:
    """The source's batches, with the teacher's reading of each crop beside its label."""
    reader = LiteNetwork(teacher.graphs["reader"])
    for inputs, targets in source(seed):
        logits = np.stack([reading["text"] for reading in reader(list(inputs["crops"][..., 0]))])
        yield inputs, targets | {"teacher_logits": logits, "has_teacher": targets["has_part"]}


class _StageClock(Clock):
    """Keeps a weights file beside the checkpoint, to package or go on from at any time."""

    def save(self) -> None:
        super().save()
        arrays = {name: variable.numpy() for name, variable in named_weights(self.model).items()}
        with atomic(self.file.with_name(WEIGHTS)) as draft:
            np.savez(draft, **arrays)  # Compressing would take a thirtieth of the time.


def run_stage(
    stage: Stage,
    config: SpotterConfig,
    samples: list[Sample],
    fonts: Fonts,
    folder: Path,
    start: Path | None = None,
    teacher: Preset | None = None,
    workers: int = 0,
) -> None:
    """Train on `samples` and rendered plates, from the weights file `start` or from scratch.

    `start` may hold more layers than `config` has, so a small model can begin as a large one.
    """
    layouts = [*LAYOUTS, *(replace(d, weight=d.weight * stage.drills) for d in drills())]
    corpus = Corpus(samples, Alphabet(config.alphabet), fonts, 6 << 30, layouts=layouts)
    seed = stage.seed + int((folder / CHECKPOINT).exists()) * time.time_ns() % 10**6
    if workers:
        corpus.preload()
    source: Source = partial(training_batches, corpus, stage.photos, stage.crops)
    if teacher:
        source = partial(taught, source, teacher)
    with forked_batches(source, seed, workers) as batches:
        model = _compiled(stage, config, start)
        clock = _StageClock(model, folder, asdict(stage), 60 * stage.minutes, warm_up=150)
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


def _compiled(stage: Stage, config: SpotterConfig, start: Path | None) -> Spotter:
    model = Spotter(config)
    model.text_knee = stage.text_knee
    if start:
        assign_weights(model, read_weights(start))
    layers = (*model.detector.layers, *model.reader.layers)
    hidden = [c.kernel for c in layers if isinstance(c, keras.layers.Conv2D) and not c.use_bias]
    optimizer = ConvolutionMuon(
        hidden, stage.learning_rate, stage.weight_decay, beta_2=0.98, global_clipnorm=10.0
    )
    optimizer.speed_up(model.class_layer.weights, _CHARACTERS_RATE)
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    optimizer.build(model.trainable_variables)
    model.compile(optimizer, auto_scale_loss=False)
    return model
