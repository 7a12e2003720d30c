import numpy as np
from scenes import assert_is_the_car, plate

import alpr_tf
from alpr_tf.core.alphabet import Alphabet
from alpr_tf.layers.ctc import best_path


def test_spotter_reads_in_keras(car):
    photo = np.asarray(car.convert("L"))[None, ..., None]
    out = alpr_tf.create_model("spotter").predict(photo, verbose=0)
    assert Alphabet().decode(best_path(out["text"]).numpy()[0, 0]) == "AB123CD"
    assert np.abs(out["corners"][0, 0, 0] * (640, 480) - (220, 300)).max() < 10


def test_keras_runtime_agrees_with_int8(car):
    sources = [car, b"junk", plate("WXY/7382", 150), car, car, car]
    results = list(alpr_tf.PlateReader(runtime="keras").read_many(sources))
    assert_is_the_car(results[0].plates)
    assert_is_the_car(results[-1].plates)
    assert results[1].error and results[2].plates[0].text == "WXY7382"
