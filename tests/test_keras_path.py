"""What a Keras user expects of every family."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from characters import character
from plate_sets import write_set
from scenes import scene

import alpr_tf
from alpr_tf.core.presets import SHIPPED
from alpr_tf.io.characters import frame_all, load_character

CAR = np.asarray(scene((320, 224), {"AB123CD": (80, 100, 150)}))


@pytest.fixture(scope="module", params=["spotter", "joint_small", "cnn6"])
def model(request):
    return alpr_tf.create_model(request.param)


def picture_for(model):
    """An RGB picture that the model takes, and its text."""
    if model.config.is_classifier:
        return frame_all([load_character(character("K"))], model.config)[0].repeat(3, -1), "K"
    return CAR, "AB123CD"


def text_of(result):
    return result.label if isinstance(result, alpr_tf.Character) else result[0].text


def test_a_live_model_and_its_file_are_read(model, tmp_path):
    picture, text = picture_for(model)
    model.save(tmp_path / "m.keras")
    for source in (model, tmp_path / "m.keras"):
        if model.config.is_classifier:
            assert alpr_tf.CharacterClassifier(source).classify(picture).label == text
        else:
            assert text_of(alpr_tf.PlateReader(source).read(picture)) == text
    other = alpr_tf.PlateReader if model.config.is_classifier else alpr_tf.CharacterClassifier
    with pytest.raises(alpr_tf.AlprError, match="use `alpr-tf"):
        other(model)


def test_predictions_on_rgb_or_grey_are_decoded(model):
    picture, text = picture_for(model)
    rgb = np.stack([picture, np.zeros_like(picture)])
    first, blank = model.decode(model.predict(rgb, verbose=0), rgb)
    assert text_of(first) == text and (model.config.is_classifier or blank == [])
    grey = np.float32(rgb[:1, ..., 1:2])
    assert text_of(model.decode(model(grey), grey)[0]) == text


def test_wrong_pixels_are_refused_by_name(model):
    picture, _ = picture_for(model)
    for call in (model, model.predict, model.predict_on_batch, model.fit):
        for unit in (picture[None] / 255, tf.constant(picture[None] / 255)):
            with pytest.raises(alpr_tf.AlprError, match="multiply them by 255"):
                call(unit)
        with pytest.raises(alpr_tf.AlprError, match=r"picture\[None\]"):
            call(picture)
    with pytest.raises(tf.errors.InvalidArgumentError, match="multiply them by 255"):
        model.predict(tf.data.Dataset.from_tensors(picture[None] / 255), verbose=0)


@pytest.mark.parametrize("options", [{"loss": "mse"}, {"metrics": ["mae"]}])
def test_losses_and_metrics_work_or_are_refused_at_once(model, options):
    if not model.config.is_classifier:
        with pytest.raises(alpr_tf.AlprError, match="override compute_loss"):
            model.compile("adam", **options)
        return
    model.compile("adam", **{"loss": "mse", **options})
    frames, wrong = picture_for(model)[0][None], np.eye(len(model.config.classes))[:1]
    logs = model.evaluate(frames, wrong, verbose=0, return_dict=True)
    assert logs["loss"] == pytest.approx(np.mean((model(frames) - wrong) ** 2), rel=1e-3)
    assert ("mae" in logs) == ("metrics" in options)


def test_a_file_opens_in_a_new_process_and_keeps_its_teacher(tmp_path):
    start = shutil.copytree(SHIPPED / "spotter", tmp_path / "start")
    model, data = alpr_tf.create_model(start), write_set(tmp_path / "set", whole=False)
    model.save(tmp_path / "m.keras")
    wanted = next(iter(alpr_tf.load_dataset(data, model, batch_size=4)))
    shutil.rmtree(start)
    again = alpr_tf.create_model(tmp_path / "m.keras")
    got = next(iter(alpr_tf.load_dataset(data, again, batch_size=4)))
    assert "teacher_logits" in got[1]
    tf.nest.map_structure(np.testing.assert_array_equal, got, wanted)

    again.start = None
    again.save(tmp_path / "untaught.keras")
    code = (
        "import sys, alpr_tf.models, keras; print(keras.saving.load_model(sys.argv[1]).teacher())"
    )
    command = sys.executable, "-c", code, tmp_path / "untaught.keras"
    assert subprocess.check_output(command, text=True) == "None\n"


def test_settings_are_overridden():
    model = alpr_tf.create_model("spotter", max_plates=20)
    assert model.output["score"].shape == (None, 20) and model.start
    assert alpr_tf.create_model("mlp3", False, hidden=[7]).config.hidden == (7,)
    for settings, message in (
        ({"hiden": [7]}, "no setting 'hiden'; it has classes"),
        ({"hidden": 7}, "hidden must be a value such as"),
        ({"hidden": [7]}, "need pretrained=False"),
    ):
        with pytest.raises(alpr_tf.AlprError, match=message):
            alpr_tf.create_model("mlp3", **settings)


def test_export_writes_the_whole_savedmodel_at_its_path(tmp_path):
    model = alpr_tf.create_model("mlp3")
    for _ in range(2):
        model.export(tmp_path / "served")
    frames = tf.saved_model.load(tmp_path / "served").signatures["frames"]
    assert frames(pixels=character("K")[None])["label"] == b"K"
    assert [path.name for path in tmp_path.iterdir()] == ["served"]
    with pytest.raises(alpr_tf.AlprError, match="no SavedModel"):
        model.export(tmp_path)


def test_open_files_and_tensors_are_photos(reader, car, tmp_path):
    car.save(path := tmp_path / "car.png")
    wanted, pixels = reader.read(path), tf.constant(np.asarray(car))
    with path.open("rb") as file:
        for source in (file, file, pixels, tf.io.read_file(str(path))):
            assert reader.read(source) == wanted != []
        for sources in (file, [file], pixels[None], tf.constant([path.read_bytes()])):
            assert [result.plates for result in reader.read_many(sources)] == [wanted]
        assert len(list(alpr_tf.CharacterClassifier().classify_many(file))) == 1
    with pytest.raises(alpr_tf.AlprError, match="call read"):
        reader.read_many(pixels)
    with path.open() as text:
        for call in (reader.read, reader.read_many):
            with pytest.raises(alpr_tf.AlprError, match="open as text"):
                call(text)
