import numpy as np
import pytest
import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from alpr_tf.exporters.warmup import warmup_record


@pytest.mark.parametrize("length", [0, 100, 127, 128, 16_383, 16_384, 3_000_000])
def test_a_record_is_the_message_that_tf_serving_defines(length):
    inputs = {"image_bytes": np.array([b"\xff" * length], object), "min_confidence": np.ones(1)}
    log = PredictionLog()
    log.predict_log.request.model_spec.signature_name = "thresholded"
    for name, values in inputs.items():
        log.predict_log.request.inputs[name].CopyFrom(tf.make_tensor_proto(values))
    assert PredictionLog.FromString(warmup_record("thresholded", inputs)) == log
