"""The first paper's models, their batches, schedule and protocols."""

import random
from dataclasses import replace
from itertools import islice
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from safetensors.numpy import save_file
from scenes import scene

import alpr_tf
from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.cells import Target
from alpr_tf.core.geometry import box_corners, iou
from alpr_tf.data.labels import Label, Sample
from alpr_tf.evaluation.metrics import score
from alpr_tf.families.joint.backbones import build_backbone, load_imagenet
from alpr_tf.families.joint.batches import joint_batches
from alpr_tf.families.joint.config import JointConfig
from alpr_tf.families.joint.network import Joint
from alpr_tf.families.joint.optimizer import PaperAdam
from alpr_tf.families.registry import open_preset
from alpr_tf.families.weights import named_weights
from alpr_tf.pipelines.corpus import Corpus

NARROW = {"rpn_filters": 4, "dense_units": 8, "recognition_filters": 4, "lstm_units": 4}


def tiny(name):
    config = open_preset(name).config
    widths = (4,) * (5 if config.backbone == "vgg16" else 4)
    sizes = {"train_side": 170, "batch_size": 2, "bins": (4, 10), "max_plates": 3}
    return replace(config, backbone_filters=widths, **sizes, **NARROW)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder, rng, made = tmp_path_factory.mktemp("photos"), random.Random(0), []
    for i in range(30):
        size = rng.randint(300, 640), rng.randint(300, 640)
        scene(size, {"AB12": (40, 60, 220)}).save(folder / f"{i}.jpg")
        made.append(Sample(folder / f"{i}.jpg", (Label("AB12", np.array([40, 60, 260, 108.0])),)))
    return made


def batches(samples, config):
    return joint_batches(Corpus(samples, Alphabet(config.alphabet)), config)


def fixed_noise(shape, low, high, dtype, seed):
    """XLA draws other random numbers than plain TensorFlow, and so would sample other anchors."""
    index = tf.cast(tf.range(tf.reduce_prod(shape)), tf.int64)
    return low + (high - low) * tf.reshape(tf.cast(index * 618_041 % 1_000_003, dtype), shape) / 1e6


def test_vgg16_has_the_papers_shapes():
    model = alpr_tf.create_model("joint_vgg16", pretrained=False, backbone=False)
    shapes = {name: tuple(variable.shape) for name, variable in named_weights(model).items()}
    backbone = model.parts.backbone
    assert backbone.count_params() == 14_714_688
    assert backbone.compute_output_shape((1, 700, 932, 3)) == (1, 175, 233, 512)
    assert len(backbone.trainable_weights) == 2 * 9
    expected = {
        "rpn/wide": (3, 5, 512, 256),
        "rpn/narrow": (1, 3, 512, 256),
        "rpn/scores": (1, 1, 512, 2 * 6),
        "rpn/offsets": (1, 1, 512, 4 * 6),
        "detection/first": (4 * 20 * 512, 2048),
        "detection/second": (2048, 2048),
        "detection/scores": (2048, 2),
        "detection/offsets": (2048, 4),
        "recognition/first": (3, 3, 512, 512),
        "recognition/second": (2, 2, 512, 512),
        "recognition/forward": (512, 4 * 512),
        "recognition/backward": (512, 4 * 512),
        "recognition/characters": (2 * 512, 37),
    }
    assert {name: shapes[f"{name}/kernel"] for name in expected} == expected
    assert model.output["text"].shape[2:] == (19, 37) and isinstance(model.optimizer, PaperAdam)


def test_asking_for_missing_plate_weights_says_how_to_train(run):
    with pytest.raises(alpr_tf.PresetError, match=r"without plate weights.*alpr-tf train"):
        alpr_tf.create_model("joint_vgg16")
    status, _, error = run("read", "examples/street.jpg", "--model", "detector_small")
    assert status == 2 and "without plate weights" in error


def test_the_imagenet_start_loads_from_a_folder_with_its_preprocessing(tmp_path):
    rng, arrays = np.random.default_rng(0), {}
    for index in (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28):
        arrays[f"features.{index}.weight"] = rng.random((4, 4 if index else 3, 3, 3), "float32")
        arrays[f"features.{index}.bias"] = np.full(4, index, "float32")
    save_file(arrays, tmp_path / "model.safetensors")
    backbone = build_backbone(tiny("joint_vgg16"))
    load_imagenet(backbone, tmp_path)
    kernel, bias = backbone.get_layer("vgg5_3").get_weights()
    assert kernel[0, 2, 1, 3] == arrays["features.28.weight"][3, 1, 0, 2] and bias[0] == 28
    white = backbone.get_layer("centre")(np.full((1, 1, 1, 3), 255.0))
    np.testing.assert_allclose(white[0, 0, 0], [2.2489, 2.4286, 2.64], atol=1e-3)
    with pytest.raises(alpr_tf.PresetError, match="not the VGG-16"):
        load_imagenet(backbone, tmp_path / "nowhere")


@pytest.mark.parametrize(
    ("step", "backbone", "others"),
    [(0, 1e-5, 1e-4), (10_000, 1e-5, 5e-5), (39_999, 1e-5, 1.25e-5), (50_000, 0, 1e-5)],
)
def test_the_papers_schedule(step, backbone, others):
    parts = [keras.layers.Dense(1, use_bias=False, name=name) for name in ("vgg3_1", "first")]
    for layer in parts:
        layer.build((None, 1))
        layer.kernel.assign([[0]])
    optimizer = PaperAdam(beta_1=0.0, beta_2=0.0)
    optimizer.build([layer.kernel for layer in parts])
    optimizer.iterations.assign(step)
    optimizer.apply([keras.ops.ones((1, 1))] * 2)
    np.testing.assert_allclose([-p.kernel[0, 0] for p in parts], [backbone, others], rtol=1e-4)


@pytest.mark.parametrize(
    "name", ["joint_vgg16", "joint_small", "detector_small", "two_stage_small"]
)
def test_xla_gives_the_same_step_and_empty_labels_give_no_nan(name, samples, monkeypatch):
    monkeypatch.setattr(keras.random, "uniform", fixed_noise)
    config, logs = replace(tiny(name), dropout=0.0), []
    x, y = next(batches(samples, config))
    x["targets"][0], x["boxes"][0], x["crop_boxes"][0], y["text"][0] = 0, 0, 0, 0
    for jit in (False, True):
        keras.utils.set_random_seed(0)
        model = Joint(config)
        before = {key: value.numpy() for key, value in named_weights(model).items()}
        model.compile(keras.optimizers.SGD(1e-4), jit_compile=jit)
        logs.append(model.train_on_batch(x, y, return_dict=True))
        assert model.jit_compile == jit
        logs[-1]["moved"] = {k: v.numpy() - before[k] for k, v in named_weights(model).items()}
    plain, compiled = (log.pop("moved") for log in logs)
    assert logs[0] == pytest.approx(logs[1], rel=1e-3)
    for key, moved in plain.items():
        np.testing.assert_allclose(compiled[key], moved, atol=1e-6 + 0.02 * np.abs(moved).max())
    heads = ["rpn/scores", "rpn/offsets", "detection/scores", "detection/offsets"]
    heads += ["recognition/characters"] * (name != "detector_small")
    assert all(plain[f"{head}/bias"].any() for head in heads)
    for blank in (y["text"], x["targets"]):  # Plates without text, and then no plates.
        blank[:] = 0
        assert np.isfinite(model.train_on_batch(x, y)).all()
    assert all(np.isfinite(variable).all() for variable in model.get_weights())


@pytest.mark.parametrize("augment", [False, True])
def test_photos_take_the_papers_size_in_few_buckets(samples, augment):
    made = [x for x, _ in islice(batches(samples, JointConfig(augment=augment)), 40)]
    shapes = {x["photos"].shape for x in made}
    assert len(shapes) <= 12 and all(min(shape[1:3]) == 768 and shape[3] == 3 for shape in shapes)
    taught = [x for x in made if x["targets"][0, 0] == Target.BOX]
    assert len(taught) > 20
    for x in taught:
        x1, y1, x2, y2 = x["boxes"][0, 0].clip(0).astype(int)
        assert np.mean(x["photos"][0, y1:y2, x1:x2] > 200) > (0.3 if augment else 0.5)


def test_a_wildcard_stands_for_what_the_alphabet_lacks():
    alphabet = Alphabet("AB1*")
    assert not alphabet.unknown("皖A1") and alphabet.decode(alphabet.encode("皖A1", 5)) == "*A1"


def test_the_two_protocols():
    def photo(label, *plates):
        truth = Sample(Path(), (Label(label, np.array([10, 10, 110, 40])),))
        return truth, [alpr_tf.Plate.at(box_corners(box), text, 1.0) for text, box in plates]

    scores = score(
        [
            photo("AB1", ("AB1", (8, 8, 112, 42))),
            photo("皖B1", ("*B1", (11, 8, 112, 42)), ("XX", (300, 0, 400, 30))),  # Cuts the plate.
            photo("AB1", ("AB7", (10, 10, 110, 40))),
            photo("AB1", ("AB1", (0, 0, 150, 50))),  # Encloses it, but too loosely.
            photo(None, ("AB1", (8, 8, 112, 42))),
        ]
    )["all"]
    assert scores.detection_only == 60
    assert scores.end_to_end == pytest.approx(100 * 2 / (5 / 2 + 4 / 2))


def test_joint_small_reads_like_any_preset():
    """It asks for a rate, since a pixel's shift can take one plate's score past the threshold."""
    reader, rng, read = alpr_tf.PlateReader("joint_small"), random.Random(0), []
    for _ in range(30):
        x, y, width = rng.randint(20, 320), rng.randint(20, 380), rng.randint(90, 300)
        photo = scene((640, 480), {"AB123CD": (x, y, width)})
        plates, truth = reader.read(photo), np.array([x, y, x + width, y + 0.22 * width])
        if [p.text for p in plates] == ["AB123CD"] and iou(np.array(plates[0].box), truth) > 0.6:
            read.append((photo, plates))
    assert len(read) >= 24
    photo, plates = read[0]
    results = list(reader.read_many([b"junk", np.zeros((1, 900, 3), np.uint8), photo]))
    assert results[0].error and results[1].plates == [] and results[2].plates == plates
    with pytest.raises(alpr_tf.AlprError, match="needs a spotter"):
        alpr_tf.Redactor(reader)


def test_scales_merge_and_the_one_plate_rule_prefers_seven_characters(run, tmp_path):
    scene((800, 600), {"KX4821": (60, 100, 180), "AB123CD": (420, 400, 170)}).save(
        tmp_path / "a.png"
    )
    command = ("read", str(tmp_path / "a.png"), "--model", "joint_small", "--scale", "400")
    both, one = run(*command, "--scale", "600")[1], run(*command, "--one-plate")[1]
    assert both.count("KX4821") == both.count("AB123CD") == 1
    assert "AB123CD" in one and "KX4821" not in one
    assert run("read", str(tmp_path / "a.png"), "--one-plate")[0] == 2
