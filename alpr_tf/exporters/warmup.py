"""TF Serving's warm-up records.

A record is a `PredictionLog`. Its few fields are encoded here, which spares every install the
package that defines them, `tensorflow-serving-api`.
"""

from collections.abc import Mapping

import numpy as np
import tensorflow as tf

# Field numbers in TF Serving's prediction_log.proto, predict.proto and model.proto.
_PREDICT_LOG, _REQUEST, _MODEL_SPEC, _SIGNATURE_NAME, _INPUTS = 6, 1, 1, 3, 2
_KEY, _VALUE = 1, 2  # Of any map's entry.
_LENGTH_DELIMITED = 2


def warmup_record(signature: str, inputs: Mapping[str, np.ndarray]) -> bytes:
    """A serialised `PredictionLog` that asks `signature` about `inputs`."""
    request = _field(_MODEL_SPEC, _field(_SIGNATURE_NAME, signature.encode()))
    for name, values in inputs.items():
        tensor = tf.make_tensor_proto(values).SerializeToString()
        request += _field(_INPUTS, _field(_KEY, name.encode()) + _field(_VALUE, tensor))
    return _field(_PREDICT_LOG, _field(_REQUEST, request))


def _field(number: int, content: bytes) -> bytes:
    return _varint(number << 3 | _LENGTH_DELIMITED) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    """Seven bits a byte, lowest first. The eighth says that more follow."""
    if number < 0x80:
        return bytes([number])
    return bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
