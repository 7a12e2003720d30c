"""Stands in for TF Serving: python stand_in.py BASE. It prints its REST and gRPC ports.

It runs in an environment of its own, with the server's TensorFlow release and nothing of this
project. Like the server, it takes the highest numbered folder, loads it into a Session, runs
the warm-up records, and refuses ops that the server refuses. It knows only Predict.
"""

import base64
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import grpc
import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_log_pb2, prediction_service_pb2_grpc

base = Path(sys.argv[1])
folder = max((path for path in base.iterdir() if path.name.isdigit()), key=lambda p: int(p.name))
session = tf.compat.v1.Session(graph=tf.Graph())
with session.graph.as_default():
    model = tf.compat.v1.saved_model.load(session, ["serve"], str(folder))


def check_ops(graph):
    for node in [*graph.node, *(n for f in graph.library.function for n in f.node_def)]:
        assert "PyFunc" not in node.op and node.op != "XlaCallModule", node.op
        assert not ("_XlaMustCompile" in node.attr and node.attr["_XlaMustCompile"].b), node.name


def run(signature, inputs):
    ends = model.signature_def[signature or "serving_default"]
    feed = {end.name: inputs[name] for name, end in ends.inputs.items()}
    return session.run({name: end.name for name, end in ends.outputs.items()}, feed)


class Grpc(prediction_service_pb2_grpc.PredictionServiceServicer):
    def Predict(self, request, context):
        if context and request.model_spec.name != base.name:
            context.abort(grpc.StatusCode.NOT_FOUND, "Servable not found")
        inputs = {name: tf.make_ndarray(tensor) for name, tensor in request.inputs.items()}
        response = predict_pb2.PredictResponse()
        for name, values in run(request.model_spec.signature_name, inputs).items():
            response.outputs[name].CopyFrom(tf.make_tensor_proto(values))
        return response


def from_json(value):
    return base64.b64decode(value["b64"]) if "b64" in value else value


class Rest(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(
            self.rfile.read(int(self.headers["Content-Length"])), object_hook=from_json
        )
        if self.path != f"/v1/models/{base.name}:predict":
            return self.answer(404, {"error": "Servable not found"})
        signature, rows = body.get("signature_name", "serving_default"), body["instances"]
        names = list(model.signature_def[signature].inputs)
        rows = [row if isinstance(row, dict) else {names[0]: row} for row in rows]
        outputs = run(
            signature, {name: np.array([r[name] for r in rows], object) for name in names}
        )
        predictions = [
            {k: v[i : i + 1].tolist()[0] for k, v in outputs.items()} for i in range(len(rows))
        ]
        self.answer(200, {"predictions": predictions})

    def answer(self, status, content):
        text = json.dumps(content, default=bytes.decode, allow_nan=False)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())


check_ops(model.graph_def)
records = tf.data.TFRecordDataset(str(folder / "assets.extra" / "tf_serving_warmup_requests"))
logs = [prediction_log_pb2.PredictionLog.FromString(record.numpy()) for record in records]
for log in logs:
    Grpc().Predict(log.predict_log.request, None)

rest, rpc = ThreadingHTTPServer(("127.0.0.1", 0), Rest), grpc.server(ThreadPoolExecutor(2))
prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(Grpc(), rpc)
about = {"rest": rest.server_port, "grpc": rpc.add_insecure_port("127.0.0.1:0")}
rpc.start()
threading.Thread(target=rest.serve_forever, daemon=True).start()
warmed = [log.predict_log.request.model_spec.signature_name for log in logs]
print(json.dumps({**about, "tensorflow": tf.__version__, "warmed": warmed}), flush=True)
sys.stdin.read()
