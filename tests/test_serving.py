"""The whole way, from a user's folder to requests, and the deployment kit around it."""

import io
import json
import os
import runpy
import socket
import struct
import subprocess
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import yaml
from google.protobuf import descriptor_pb2, message_factory, text_format, wrappers_pb2
from PIL import Image
from scenes import assert_is_the_car, plate, scene
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

import alpr_tf
from alpr_tf.data.labels import read_labels
from alpr_tf.exporters.savedmodel import Served, served_plates

ROOT = Path(__file__).parents[1]
KIT = ROOT / "export"
COUNTS = ("max_batch_size", "batch_timeout_micros", "max_enqueued_batches", "num_batch_threads")
COUNT_FIELD = 'field {{name: "{1}" number: {0} type_name: ".google.protobuf.Int64Value"}}'
OTHER_MESSAGES = f"""
name: "kit.proto" dependency: "google/protobuf/wrappers.proto"
message_type {{name: "batching" {" ".join(COUNT_FIELD.format(*f) for f in enumerate(COUNTS, 1))}}}
message_type {{name: "prometheus"
  field {{name: "enable" number: 1 type: TYPE_BOOL}}
  field {{name: "path" number: 2 type: TYPE_STRING}}}}
message_type {{name: "monitoring"
  field {{name: "prometheus_config" number: 1 type_name: ".prometheus"}}}}
"""


def encoded(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


@pytest.fixture(scope="module")
def whole_way(tmp_path_factory, car):
    """The example's folder, and what it printed."""
    folder, lines = tmp_path_factory.mktemp("way"), []
    for i in range(12):
        text = f"KT{234 + 61 * i}RS"
        plate(text, 200).save(folder / f"{i}.png")
        lines.append(json.dumps({"image": f"{i}.png", "plates": [{"text": text}]}) + "\n")
    (folder / "labels.jsonl").write_text("".join(lines))
    car.save(folder / "car.jpg")
    arguments = ["example", folder, folder / "out", folder / "car.jpg", "--epochs=1"]
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as printed:
        patch.setattr(sys, "argv", list(map(str, arguments)))
        runpy.run_path(ROOT / "examples" / "train_and_serve.py")
    return folder / "out", printed.getvalue()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(alpr_tf.export("spotter", tmp_path_factory.mktemp("s"), max_plates=4)) as served:
        yield served


@pytest.fixture(scope="module")
def stand_in(whole_way):
    if "ALPR_TF_STAND_IN" not in os.environ:
        pytest.skip("TF Serving's stand-in: scripts/test sets it up")
    script, base = ROOT / "tests" / "stand_in.py", whole_way[0] / "spotter"
    command = [os.environ["ALPR_TF_STAND_IN"], "-I", script, base]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield json.loads(server.stdout.readline())
        server.kill()


@pytest.fixture(params=["rest", "grpc"])
def client(request, monkeypatch):
    monkeypatch.syspath_prepend(KIT)
    return request.param, import_module(f"{request.param}_client")


@pytest.fixture(scope="module")
def mixed(car):
    """Good photos of the car, and then bad files."""
    exif, jpeg = Image.Exif(), encoded(car)
    exif[0x0112] = 6
    good = [encoded(car, format) for format in ("JPEG", "PNG", "WEBP", "BMP", "GIF")]
    good.append(encoded(car.rotate(90, expand=True), exif=exif))
    huge = jpeg.replace(struct.pack(">HH", 480, 640), struct.pack(">HH", 30_000, 30_000), 1)
    broken = good[1][:2000] + bytes(50) + good[1][2050:]
    return good, [b"", b"some text", jpeg[: len(jpeg) // 2], huge, broken, encoded(car, "TIFF")]


def test_the_example_trains_exports_and_asks(whole_way):
    out, printed = whole_way
    assert (out / "best.keras").is_file()
    assert [path.name for path in (out / "spotter").iterdir()] == ["1"]
    assert printed.splitlines()[-1].startswith("AB123CD ")


def test_a_mixed_batch(served, mixed):
    good, bad = mixed
    small = encoded(plate("KL456MN", 200), "PNG")
    outputs = served(image_bytes=np.array([*good, *bad, small], object))
    assert outputs["valid"].tolist() == [True] * len(good) + [False] * len(bad) + [True]
    for i in range(len(good)):
        assert_is_the_car(served_plates(outputs, i))
    assert [p.text for p in served_plates(outputs, -1)] == ["KL456MN"]
    shapes = {name: values.shape[1:] for name, values in outputs.items()}
    assert shapes == {
        **dict.fromkeys(("valid", "count", "overflow"), ()),
        **dict.fromkeys(("text", "formatted", "partial", "confidence", "detection_score"), (4,)),
        **{"box": (4, 4), "corners": (4, 4, 2)},
    }
    for name, values in outputs.items():
        assert not any(values[len(good) : -1].ravel()), name
        assert values.ndim == 1 or not any(values[:, 1:].ravel()), name
    assert served(image_bytes=np.array([], object))["box"].shape == (0, 4, 4)


def test_frames_and_thresholds(served, car):
    for mode in ("RGB", "L", "RGBA"):
        outputs = served("frames", pixels=np.atleast_3d(car.convert(mode))[None])
        assert_is_the_car(served_plates(outputs, 0))
    for shape, valid in (((1, 1, 3), True), ((0, 9, 3), False), ((3, 64, 64), False)):
        outputs = served("frames", pixels=np.zeros((1, *shape), np.uint8))
        assert (outputs["valid"][0], outputs["count"][0]) == (valid, 0)
    outputs = served("thresholded", image_bytes=[encoded(car)] * 2, min_confidence=[0.1, 1.1])
    assert outputs["count"].tolist() == [1, 0]


def test_overflow_keeps_the_most_confident(served):
    places = {f"AB{234 + i}CD": (100 + 400 * (i % 3), 120 + 300 * (i // 3), 200) for i in range(6)}
    outputs = served(image_bytes=[encoded(scene((1280, 720), places))])
    assert (outputs["count"][0], outputs["overflow"][0]) == (4, True)
    assert (np.diff(outputs["confidence"][0]) <= 0).all()
    assert {plate.text for plate in served_plates(outputs, 0)} < set(places)


def test_real_photos_read_as_with_keras(served, data):
    """`read`'s float runtime takes the same steps, so only rounding may tell them apart."""
    reader, same = alpr_tf.PlateReader(runtime="keras"), []
    for name in ("openalpr", "two-row", "tight-crops"):
        for sample in read_labels(data / "dev" / name)[::4]:
            ours = served_plates(served(image_bytes=[sample.image.read_bytes()]), 0)
            theirs = reader.read(sample.image)
            same.append({p.text for p in ours} == {p.text for p in theirs})
    assert np.mean(same) >= 0.95


def test_the_stand_in_answers_both_clients(stand_in, client, mixed):
    (kind, module), (good, bad) = client, mixed
    assert stand_in["tensorflow"].startswith("2.20.")
    assert stand_in["warmed"] == ["serving_default", "frames", "thresholded"]
    server = f"127.0.0.1:{stand_in[kind]}"
    chinese = encoded(plate("京A23456", 240))
    rows = module.predict(server, "spotter", [*bad, *good, chinese], 60)
    assert [row["valid"] for row in rows[: len(bad)]] == [False] * len(bad)
    assert [row["text"][0] for row in rows[len(bad) : -1]] == ["AB123CD"] * len(good)
    assert rows[-1]["text"][0].endswith("A23456") and len(rows[-1]["text"][0]) == 7
    with pytest.raises(OSError, match="Servable not found"):
        module.predict(server, "other", good[:1], 60)


def test_a_client_prints_a_line_a_photo(stand_in, whole_way):
    photos = [whole_way[0].parent / name for name in ("car.jpg", "labels.jsonl", "missing.jpg")]
    command = [sys.executable, KIT / "rest_client.py", f"--server=127.0.0.1:{stand_in['rest']}"]
    done = subprocess.run([*command, *photos], capture_output=True)
    car, text, missing = map(json.loads, done.stdout.splitlines())
    assert [plate["text"] for plate in car["plates"]] == ["AB123CD"]
    assert done.returncode == 1 and "error" in text and "error" in missing


def test_a_silent_server_times_out(client):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(OSError, match=r"timed out|DEADLINE_EXCEEDED"):
            client[1].predict(server, "spotter", [b""], 0.2)


def test_the_kit_fits_together():
    config = text_format.Parse((KIT / "models.config").read_text(), ModelServerConfig())
    (model,) = config.model_config_list.config
    assert (model.name, model.base_path) == ("spotter", "/models/spotter")
    service = yaml.safe_load((KIT / "compose.yaml").read_text())["services"]["serving"]
    flags = dict(flag.split("=") for flag in service["command"])
    ports = flags["--port"], flags["--rest_api_port"]
    assert service["ports"] == [f"127.0.0.1:{port}:{port}" for port in ports]
    assert service["volumes"] == ["./models:/models:ro", ".:/config:ro"]
    assert "--enable_batching" not in flags
    for flag in ("--model_config_file", "--monitoring_config_file"):
        assert (KIT / Path(flags[flag]).relative_to("/config")).is_file()


@pytest.mark.parametrize("name", ["batching", "monitoring"])
def test_the_other_configs_parse(name):
    """`tensorflow-serving-api` lacks these two messages, so their fields are declared here."""
    declared = text_format.Parse(OTHER_MESSAGES, descriptor_pb2.FileDescriptorProto())
    wrappers = descriptor_pb2.FileDescriptorProto.FromString(wrappers_pb2.DESCRIPTOR.serialized_pb)
    message = message_factory.GetMessages([wrappers, declared])[name]()
    assert text_format.Parse((KIT / f"{name}.config").read_text(), message).ListFields()
