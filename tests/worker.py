"""One worker of `test_workers.py`: python worker.py DATA OUT REPORT LAST_STEP [CHARACTERS]

Without a folder of characters to `fit` on afterwards, it is killed at its last step.
"""

import json
import os
import signal
import sys
import zlib
from pathlib import Path

from plate_sets import AtStep, values

import alpr_tf
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.training import clock

data, out, report, last, *characters = sys.argv[1:]
clock.SAVE_SECONDS = 0
notes, seen, piece = {}, set(), Corpus.piece


def digest(model):
    return zlib.crc32(b"".join(array.tobytes() for array in values(model)))


def noting(corpus, crop):
    seen.add(crop[0].image.name)
    return piece(corpus, crop)


class Report(AtStep):
    def on_train_batch_end(self, batch, logs=None):
        super().on_train_batch_end(batch, logs)
        if not characters and self.model.stop_training:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_train_end(self, logs=None):
        notes.update(steps=self.seen, weights=digest(self.model), photos=sorted(seen))


Corpus.piece = noting
callback = Report(int(last))
alpr_tf.train(data, "spotter", out, minutes=60, batch_size=8, callbacks=[callback])

with callback.model.distribute_strategy.scope():
    model = alpr_tf.create_model("mlp3", pretrained=False)
train, val = (
    alpr_tf.load_dataset(characters, model, s, batch_size=4) for s in ("train", "validation")
)
history = model.fit(train, validation_data=val, epochs=2, shuffle=False, verbose=0).history
notes.update(fit=digest(model), history=history)
Path(report).write_text(json.dumps(notes))
