"""python grpc_client.py PHOTO... It needs `pip install tensorflow-serving-api`."""

from functools import cache
from typing import Any

import grpc
import numpy as np
import tensorflow as tf
from client import Row, main
from tensorflow_serving.apis.predict_pb2 import PredictRequest
from tensorflow_serving.apis.prediction_service_pb2_grpc import PredictionServiceStub


@cache
def _service(server: str) -> Any:
    options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
    return PredictionServiceStub(grpc.insecure_channel(server, options))


def predict(server: str, model: str, photos: list[bytes], timeout: float) -> list[Row]:
    """The outputs of each encoded photo."""
    request = PredictRequest()
    request.model_spec.name = model
    request.inputs["image_bytes"].CopyFrom(tf.make_tensor_proto(np.array(photos, object)))
    try:
        outputs = _service(server).Predict(request, timeout=timeout).outputs
    except grpc.RpcError as error:
        raise OSError(f"{error.code().name}: {error.details()}") from None
    columns = {name: _values(tf.make_ndarray(tensor)) for name, tensor in outputs.items()}
    return [{name: column[i] for name, column in columns.items()} for i in range(len(photos))]


def _values(array: np.ndarray) -> list[Any]:
    return (
        np.char.decode(array.astype(bytes), "utf-8") if array.dtype == object else array
    ).tolist()


if __name__ == "__main__":
    raise SystemExit(main(predict, "127.0.0.1:8500"))
