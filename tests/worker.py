"""One worker of `test_workers.py`: python worker.py DATA OUT REPORT LAST_STEP [CHARACTERS]

Without a folder of characters to `fit` on afterwards, it is killed at its last step.
"""

import json
import os
import signal
import socket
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


def answers(host):
    """Whether this worker's own port takes a connection at a loopback address."""
    config = json.loads(os.environ["TF_CONFIG"])
    named, port = config["cluster"]["worker"][config["task"]["index"]].split(":")
    with socket.socket() as probe:
        probe.settimeout(60 if host == named else 0.3)
        return probe.connect_ex((host, int(port))) == 0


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
notes["answers_at"] = list(filter(answers, ("127.0.0.1", "127.0.0.2", "127.0.0.3")))
Path(report).write_text(json.dumps(notes))
