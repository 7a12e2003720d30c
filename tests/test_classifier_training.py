import pickle
import random
import struct

import keras
import numpy as np
import pytest
import tensorflow as tf
from characters import character, texture, write_classes
from characters_augmented import AugmentedRecipe, fit_augmented
from characters_paper import PaperRecipe, fit_as_paper
from characters_table import reproduce
from PIL import Image

from alpr_tf import CharacterClassifier, create_model, load_dataset, save_preset
from alpr_tf.core.alphabet import MALAYSIAN_CLASSES
from alpr_tf.core.errors import AlprError, LabelError
from alpr_tf.data.chars74k import paper_split, read_cifar
from alpr_tf.data.class_folders import read_class_folders
from alpr_tf.families.characters.batches import rendered_batch
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.io.characters import frame_all, frame_characters, load_character
from alpr_tf.synth.characters import CharacterRenderer
from alpr_tf.training.characters.stopping import ErrorRateStopping

TABLE_I = {"mlp3": 682_531, "mlp6": 652_963, "cnn4": 604_035, "cnn6": 336_387}


@pytest.mark.parametrize(("name", "parameters"), TABLE_I.items())
def test_the_models_are_the_papers(name, parameters):
    model = create_model(name, pretrained=False)
    assert model.count_params() == parameters
    assert (model.input_shape, model.output_shape) == ((None, 28, 28, 1), (None, 35))
    assert isinstance(model.optimizer, keras.optimizers.Adadelta)
    assert float(model.optimizer.learning_rate) == 1
    rates = {layer.rate for layer in model.layers if isinstance(layer, keras.layers.Dropout)}
    assert rates == ({0.25, 0.5} if "cnn" in name else {0.5})


def test_keras_a_checkpoint_and_int8_agree(tmp_path):
    create_model("cnn6").save(tmp_path / "model.keras")
    model, pictures = keras.saving.load_model(tmp_path / "model.keras"), [*map(character, "8BQ0")]
    frames = frame_all([*map(load_character, pictures)], model.config)
    for runtime, tolerance in (("keras", 1e-5), ("litert", 0.05)):
        answers = CharacterClassifier(runtime=runtime).probabilities(frames)
        assert np.abs(answers - np.asarray(model(frames))).max() < tolerance


def test_framing_runs_in_a_graph_of_any_size():
    config, pixels = ClassifierConfig(), character("G", ink=(0, 0, 90), ground=(200, 180, 0))
    graph = tf.function(
        lambda x: frame_characters(x, config, keras.ops), [tf.TensorSpec((None, None, None, 3))]
    )
    fast = frame_all([load_character(pixels)], config)
    assert np.abs(graph(pixels[None].astype(np.float32)).numpy() - fast).max() < 3


def test_stopping_follows_the_error_rate_and_keeps_the_best_weights():
    model, stop = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]), ErrorRateStopping(3)
    model.stop_training = False
    stop.set_model(model)
    stop.on_train_begin()
    for epoch, accuracy in enumerate([0.5, 0.4, 0.4, 0.7, 0.7, 0.6, 0.7, 0.9]):
        model.layers[0].bias.assign([epoch])
        stop.on_epoch_end(epoch, {"val_accuracy": accuracy, "val_loss": -epoch})
        if model.stop_training:
            break
    stop.on_train_end()
    assert (epoch, model.layers[0].bias.numpy()) == (6, 3)
    assert ErrorRateStopping().patience == PaperRecipe().patience == 100


def test_a_new_class_is_learnt_and_saved(tmp_path):
    data = write_classes(tmp_path / "data", ["A", "Ж", "background"], each=12)
    with pytest.raises(LabelError, match="no class Ж"):
        load_dataset(data, create_model("mlp3", pretrained=False))
    model = create_model("mlp3", classes=["A", "X", "Ж", "background"])
    train, val = (load_dataset(data, model, s, batch_size=16) for s in ("train", "validation"))
    assert (len(train), len(val)) == (5, 1)
    model.fit(train, validation_data=val, epochs=4, verbose=0)
    classifier = CharacterClassifier(save_preset(model, tmp_path / "mine", data=data))
    results = classifier.classify_many([*map(character, "AXЖ"), texture(99)])
    assert [result.label for result in results] == ["A", "X", "Ж", "background"]


def test_the_renderer_is_seeded_and_teaches():
    config = ClassifierConfig(("7", "H", "background"), blocks=(), hidden=(64,))
    train, again, validation = (
        rendered_batch(CharacterRenderer(), config, size, random.Random(seed))
        for size, seed in ((600, 0), (600, 0), (100, 1))
    )
    assert np.array_equal(train[0], again[0])
    model = fit_augmented(config, train, validation, AugmentedRecipe(epochs=6))
    assert model.config == config
    assert np.mean(np.argmax(model(validation[0]), axis=1) == validation[1]) > 0.75


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """Chars74K and CIFAR-10 as their archives unpack, six pictures a class."""
    root = tmp_path_factory.mktemp("originals")
    for number, name in enumerate("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZa", 1):
        folder = root / "English" / "Fnt" / f"Sample{number:03}"
        folder.mkdir(parents=True)
        for font in range(1, 7):
            picture = Image.fromarray(~character(name, 40, 4 + font)[..., 0]).resize((128, 128))
            picture.save(folder / f"img{number:03}-{font:05}.png")
    (root / "cifar-10-batches-bin").mkdir()
    records = np.random.default_rng(0).integers(0, 255, (6, 3073), np.uint8)
    records.tofile(root / "cifar-10-batches-bin" / "data_batch_1.bin")
    return root


def test_the_original_folders_are_split_and_inverted(originals):
    (pixels, numbers), (_, held) = paper_split(originals, originals)
    assert np.bincount(numbers).tolist() == [5] * 35 and held.tolist() == [*range(35)]
    assert pixels[numbers < 34, 0, 0].max() == 0
    said = CharacterClassifier().classify_many(pixels[::5])
    assert [result.label for result in said][16:24] == [*MALAYSIAN_CLASSES[16:24]]
    with pytest.raises(LabelError, match="not CIFAR-10"):
        paper_split(originals / "English", originals / "English")


def test_cifars_pickle_is_read_without_being_run(originals, tmp_path):
    file = originals / "cifar-10-batches-bin" / "data_batch_1.bin"
    planes = np.fromfile(file, np.uint8).reshape(6, -1)[:, 1:].tobytes()
    string = pickle.BINSTRING + struct.pack("<i", len(planes)) + planes
    (tmp_path / "data_batch_1").write_bytes(b"\x80\x02cno_such_module\nname\n" + string + b".")
    assert np.array_equal(read_cifar(tmp_path), read_cifar(originals))


def test_the_papers_split(data):
    (pixels, numbers), (_, held) = paper_split(data / "paper", data / "paper")
    assert pixels.shape == (29_750, 28, 28, 1)
    assert ({*np.bincount(numbers)}, {*np.bincount(held)}) == ({850}, {166})


def test_the_table_is_written_and_a_finished_model_is_kept(originals, tmp_path):
    split, recipe = paper_split(originals, originals), PaperRecipe(max_epochs=2)
    test, out = read_class_folders(write_classes(tmp_path / "test", "A7")), tmp_path / "out"
    text = reproduce(*split, test, recipe, out, ["mlp3"])
    assert "| mlp3 | 682,531 |" in text and "at most 2 epochs" in text
    assert (out / "table.md").read_text() == text
    for name in ("curves", "confusion", "misread"):
        assert Image.open(out / f"{name}.png").width >= 600
    written = (out / "mlp3.npz").stat().st_mtime_ns
    assert len(fit_as_paper("mlp3", *split, recipe, out)[1]["val_accuracy"]) == 2
    assert (out / "mlp3.npz").stat().st_mtime_ns == written
    with pytest.raises(AlprError, match="other settings"):
        fit_as_paper("mlp3", *split, PaperRecipe(max_epochs=3), out)
