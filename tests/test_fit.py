import random
from itertools import islice

import keras
import numpy as np
import pytest
from plate_sets import TINY, values, write_set
from scenes import assert_is_the_car, plate, scene

import alpr_tf
from alpr_tf.core.alphabet import DEFAULT_CHARACTERS, Alphabet
from alpr_tf.core.resample import crop_plate
from alpr_tf.data.labels import Label, Sample, read_labels
from alpr_tf.families.lookalikes import lookalike
from alpr_tf.families.registry import open_preset
from alpr_tf.families.spotter.feed import SpotterFeed
from alpr_tf.families.spotter.losses import distillation_loss
from alpr_tf.families.spotter.network import Spotter
from alpr_tf.families.weights import named_weights
from alpr_tf.layers.ctc import best_path
from alpr_tf.pipelines.corpus import BalancedSampler, Corpus
from alpr_tf.pipelines.pictures import LruCache
from alpr_tf.pipelines.sources import split_data
from alpr_tf.synth.paste import outline_of


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("photos"), whole=True)


@pytest.fixture(scope="module")
def model():
    return alpr_tf.create_model("spotter")


def test_fit_then_save_then_read(photos, car, tmp_path):
    model = alpr_tf.create_model("spotter", pretrained=True)
    train, val = (alpr_tf.load_dataset(photos, model, split=s) for s in ("train", "validation"))
    before = dict(zip(named_weights(model), values(model), strict=True))
    stop = keras.callbacks.EarlyStopping("val_plate_accuracy", mode="max")
    history = model.fit(
        train.take(3), validation_data=val, epochs=2, callbacks=[stop], shuffle=False, verbose=0
    ).history
    assert history["val_plate_accuracy"][-1] > 0.6 and np.isfinite(history["loss"]).all()
    changed = {n for n, v in named_weights(model).items() if not np.array_equal(v, before[n])}
    assert {"detector/stem/kernel", "reader/stem/kernel"} <= changed
    assert not any("moving" in name for name in changed)
    alpr_tf.save_preset(model, tmp_path / "mine")
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
    assert_is_the_car(alpr_tf.PlateReader(tmp_path / "mine").read(car))
    assert all(map(np.array_equal, values(alpr_tf.create_model(tmp_path / "mine")), values(model)))


def test_crops_alone_hold_nothing_for_the_detector(model, tmp_path):
    inputs, _ = next(iter(alpr_tf.load_dataset([write_set(tmp_path, whole=False)], model)))
    assert "photos" not in inputs and inputs["crops"].shape[0] == 32


def test_xla_gives_the_same_step(photos):
    plain, compiled = Spotter(TINY), Spotter(TINY)
    compiled.set_weights(plain.get_weights())
    batch = next(iter(alpr_tf.load_dataset(photos, plain, batch_size=8)))
    losses = []
    for model, jit in ((plain, False), (compiled, True)):
        model.compile(keras.optimizers.SGD(1e-3), jit_compile=jit)
        losses.append([model.train_on_batch(*batch, return_dict=True)["loss"] for _ in range(2)])
        assert model.jit_compile == jit
    np.testing.assert_allclose(*losses, rtol=1e-3)
    assert losses[0][1] < losses[0][0]


def test_a_new_alphabet_keeps_what_was_learnt(model, tmp_path):
    wider = alpr_tf.create_model(alphabet="Ñ" + model.config.alphabet)
    crop = np.asarray(plate("AB123OD", 160).resize((160, 48)).convert("L"))[None, ..., None]
    old, new = (m.reader(crop)["text"].numpy() for m in (model, wider))
    np.testing.assert_allclose(np.delete(new, 1, axis=-1), old, atol=1e-3)
    assert 1 not in best_path(new).numpy()
    write_set(tmp_path, whole=False, first="Ñ")
    inputs, targets = next(iter(alpr_tf.load_dataset(tmp_path, wider)))
    logits, taught = wider.reader(inputs["crops"])["text"], targets["has_teacher"]
    assert taught.numpy().mean() == 0.5
    own = distillation_loss(logits, targets["teacher_logits"], taught)
    assert own < 0.1 * distillation_loss(
        np.roll(logits, 1, axis=0), targets["teacher_logits"], taught
    )
    with pytest.raises(alpr_tf.LabelError, match=r"labels.jsonl:\d+: the model's alphabet lacks Ñ"):
        alpr_tf.load_dataset(tmp_path, model)


def test_a_character_without_a_lookalike_starts_where_characters_stand(model):
    crop = np.asarray(plate("AB123CD", 160).resize((160, 48)).convert("L"))[None, ..., None]
    (logits,) = (
        alpr_tf.create_model(alphabet=model.config.alphabet + "Ж").reader(crop)["text"].numpy()
    )
    behind, has_character = logits.max(axis=1) - logits[:, -1], logits.argmax(axis=1) > 0
    assert behind.min() > 0 and behind[has_character].mean() < behind[~has_character].mean() - 3


def test_lookalikes():
    assert [lookalike(c, DEFAULT_CHARACTERS) for c in "ÖБЖก"] == ["O", "B", None, None]


@pytest.mark.parametrize(("file", "overwrite"), [("config.json", False), ("holiday.jpg", True)])
def test_save_preset_destroys_nothing(model, tmp_path, file, overwrite):
    (tmp_path / file).write_text("mine")
    with pytest.raises(alpr_tf.PresetError):
        alpr_tf.save_preset(model, tmp_path, overwrite=overwrite)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_large_photo_keeps_its_labels_when_reduced_or_cut(tmp_path):
    photo = scene((2400, 1500), {"AB123CD": (1500, 900, 600)})
    photo.save(tmp_path / "large.jpg")
    label = Label("AB123CD", np.array([1500.0, 900, 2100, 1032]))
    corpus = Corpus([Sample(tmp_path / "large.jpg", (label,))], Alphabet())
    truth = crop_plate(np.asarray(photo.convert("L")), label.outline()).astype(int)
    (reduced,), piece = corpus.scenes.items, corpus.piece(corpus.crops.items[0])
    for pixels, outline in (
        (corpus.image(reduced.image), reduced.plates[0].outline()),
        (piece.pixels, outline_of(piece)),
    ):
        errors = {
            shift: np.abs(crop_plate(pixels, outline + shift) - truth).mean()
            for shift in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
        }
        assert pixels.size < 1_000_000 and min(errors, key=errors.get) == (0, 0), errors


def test_a_cache_holds_no_more_than_its_capacity():
    rng, cache, made = random.Random(0), LruCache(100, len), []
    for size in (rng.randint(1, 120) for _ in range(500)):
        assert len(cache.get(size, bytes)) == size and cache.held <= 100
    for size in (30, 40, 30, 40):
        cache.get(-size, lambda key: made.append(key) or bytes(-key))
    assert made == [-30, -40]


def test_a_sampler_repeats_items_that_are_costly_to_decode():
    rng, sampler = random.Random(0), BalancedSampler(list(range(10**5)), [0] * 10**5, fresh=0.2)
    assert 150 < len({sampler.draw(rng) for _ in range(1000)}) < 280


def test_small_sets_get_both_sides_and_no_shared_text(tmp_path):
    rng = random.Random(0)
    for _ in range(200):
        texts = [f"AB{rng.randrange(10**4)}" for _ in range(8)] * 2
        sides = split_data([Sample(tmp_path, (Label(text),)) for text in texts])
        training, validation = ({s.plates[0].text for s in side} for side in sides)
        assert training and validation and not training & validation


def test_a_photo_that_breaks_during_training_is_named_once(tmp_path, caplog):
    corpus = Corpus(read_labels(write_set(tmp_path, whole=False, count=4)), Alphabet())
    (tmp_path / "images/2.png").write_bytes(b"junk")
    batches = SpotterFeed(corpus, open_preset("spotter").config, batch_size=4).training(0)
    assert len(list(islice(batches, 20))) == 20 and caplog.text.count("2.png") == 1
