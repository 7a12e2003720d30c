"""One worker of `test_workers.py`: python worker.py DATA OUT REPORT LAST_STEP [die]"""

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

data, out, report, last, *dies = sys.argv[1:]
clock.SAVE_SECONDS = 0
seen, piece = set(), Corpus.piece


def noting(corpus, crop):
    seen.add(crop[0].image.name)
    return piece(corpus, crop)


class Report(AtStep):
    def on_train_batch_end(self, batch, logs=None):
        super().on_train_batch_end(batch, logs)
        if dies and self.model.stop_training:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_train_end(self, logs=None):
        weights = zlib.crc32(b"".join(array.tobytes() for array in values(self.model)))
        content = {"steps": self.seen, "weights": weights, "photos": sorted(seen)}
        Path(report).write_text(json.dumps(content))


Corpus.piece = noting
alpr_tf.train(data, "spotter", out, minutes=60, batch_size=8, callbacks=[Report(int(last))])
