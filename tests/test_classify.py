import io
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from characters import character, texture, write_classes
from PIL import Image

from alpr_tf import CharacterClassifier
from alpr_tf.core.alphabet import MALAYSIAN_CLASSES
from alpr_tf.core.errors import AlprError, ImageError, LabelError, PresetError
from alpr_tf.data.class_folders import class_of, read_class_folders, split_classes
from alpr_tf.data.labels import read_labels
from alpr_tf.data.patches import background_patches
from alpr_tf.evaluation.characters import evaluate_characters
from alpr_tf.families.characters.config import CLASSIFIERS, ClassifierConfig
from alpr_tf.io.characters import frame_all, frame_characters, load_character

CHARACTERS = MALAYSIAN_CLASSES[:-1]
CONFIG = ClassifierConfig()


@pytest.fixture(scope="module")
def classifier():
    return CharacterClassifier()


def labels(classifier, pictures):
    return tuple(result.label for result in classifier.classify_many(pictures))


@pytest.mark.parametrize("seed", range(20))
def test_the_fast_framing_is_the_twin_of_the_graphs(seed):
    rng = np.random.default_rng(seed)
    picture = character(rng.choice(CHARACTERS), rng.integers(12, 200), rng.integers(0, 40))[..., 0]
    picture = (picture * 0.6 + rng.uniform(0, 40, picture.shape)).astype(np.uint8)
    picture = [picture, ~picture, picture[:1], texture(seed), picture[:1, :1]][seed % 5]
    config = ClassifierConfig(extent=rng.uniform(20, 28), widening=rng.uniform(0, 1))
    general = frame_characters(picture[None, ..., None].astype(np.float32), config)
    assert np.abs(frame_all([picture], config) - general).max() < 0.6


def test_a_flat_picture_of_any_size_and_level_is_black():
    flat = [np.full((1 + level % 53, 1 + level % 31), level, np.uint8) for level in range(256)]
    assert not frame_all(flat, CONFIG).any()


def test_framing_ignores_polarity_colour_and_margin():
    pictures = [
        character("R"),
        character("R", ink=(0, 0, 0), ground=(255, 255, 255)),
        character("R", ink=(255, 0, 0), ground=(0, 130, 0)),
        character("R", margin=150),
    ]
    first, *others = frame_all([*map(load_character, pictures)], CONFIG).astype(int)
    assert np.ptp(np.flatnonzero(first.max(axis=(1, 2)) > 76)) + 1 == CONFIG.extent
    assert all(np.abs(frame - first).max() <= 3 for frame in others)
    assert np.abs(frame_characters(pictures[2][None].astype(np.float32), CONFIG) - first).max() <= 3


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"size": 20, "margin": 2},
        {"size": 900, "margin": 300},
        {"margin": 0},
        {"margin": 0, "ink": (0, 0, 0), "ground": (255, 255, 255)},
        {"ink": (20, 20, 20), "ground": (250, 200, 0)},
        {"ink": (255, 0, 0), "ground": (0, 130, 0)},
        {"ink": (140, 140, 140), "ground": (120, 120, 120)},
    ],
)
def test_any_size_colour_and_polarity(classifier, style):
    assert labels(classifier, [character(c, **style) for c in CHARACTERS]) == CHARACTERS


def test_a_small_character_in_a_large_picture(classifier):
    assert labels(classifier, [character(c, 100, 700) for c in "B8"]) == ("B", "8")


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_every_shipped_model_reads_and_knows_the_background(name):
    blanks = [np.full(shape, level, np.uint8) for shape in ((1, 1), (40, 30)) for level in (0, 255)]
    noise = np.random.default_rng(0).integers(0, 255, (60, 40), np.uint8)
    pictures = [*map(character, "A3K7W"), *blanks, noise]
    assert labels(CharacterClassifier(name), pictures) == (*"A3K7W", *["background"] * 5)


def test_every_kind_of_source_gives_one_answer(classifier, tmp_path):
    pixels, file = character("K"), tmp_path / "k.png"
    Image.fromarray(pixels).save(file)
    sources = [file, str(file), file.read_bytes(), Image.open(file), pixels / 255, pixels[..., 0]]
    alone = classifier.classify(pixels)
    assert alone.label == "K" and alone.confidence > 0.9
    for result in classifier.classify_many(sources * 7):
        assert (result.label, result.confidence) == ("K", pytest.approx(alone.confidence))


def test_lettering_on_a_clear_ground(classifier):
    for level in (0, 100, 255):
        mask, file = character("5")[..., 0], io.BytesIO()
        Image.fromarray(np.dstack([np.full_like(mask, level)] * 3 + [mask])).save(file, "PNG")
        assert classifier.classify(file.getvalue()).label == "5"


def test_a_reused_buffer_and_threads_keep_the_order():
    pictures = [character(c, margin=30)[:100, :84, 0] for c in "2345"] * 150
    classifier, buffer = CharacterClassifier("mlp3", threads=2), np.empty_like(pictures[0])

    def frames():
        for picture in pictures:
            buffer[:] = picture
            yield buffer

    assert labels(classifier, frames()) == tuple("2345" * 150)
    with ThreadPoolExecutor(3) as pool:
        assert "".join(r.label for r in pool.map(classifier.classify, pictures[:40])) == "2345" * 10


def test_bad_input_is_named(classifier, tmp_path):
    results = list(classifier.classify_many([b"junk", character("7"), tmp_path / "none.png"]))
    assert [r.error or r.label for r in results] == [
        "not an image",
        "7",
        "no such file or directory",
    ]
    with pytest.raises(ImageError, match=r"none\.png: no such file"):
        classifier.classify(tmp_path / "none.png")
    with pytest.raises(AlprError, match="call classify"):
        classifier.classify_many(character("7"))
    with pytest.raises(AlprError, match="expected uint8"):
        classifier.probabilities(np.zeros((1, 28, 28, 1)))
    with pytest.raises(PresetError, match="reads whole plates"):
        CharacterClassifier("spotter")


def test_the_command(run, tmp_path):
    write_classes(tmp_path, "4W", each=1)
    (tmp_path / "notes.txt").write_text("no picture")
    status, out, err = run("classify", str(tmp_path), str(tmp_path / "notes.txt"), "--json")
    *good, bad = map(json.loads, out.splitlines())
    assert [(row["source"], row["label"]) for row in good] == [
        (str(tmp_path / name / "0.png"), name) for name in "4W"
    ]
    assert status == 1 and bad["error"] == "not an image" and "notes.txt: not an image" in err
    status, out, _ = run("classify", str(tmp_path / "W"), "--model", "mlp3")
    assert status == 0 and out.splitlines()[1].startswith("W ")
    assert run("classify", str(tmp_path), "--model", "spotter")[0] == 2


def test_classifying_loads_no_tensorflow(tmp_path):
    code = (
        "import sys; from alpr_tf.cli.main import main; main(['classify', sys.argv[1]]);"
        "assert not {'tensorflow', 'keras', 'matplotlib'} & {*sys.modules}"
    )
    command = [sys.executable, "-c", code, write_classes(tmp_path, "A")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_class_folders_as_people_keep_them(tmp_path):
    write_classes(tmp_path, ["a", "Background", "7"], each=1)
    for stray in ("README.png", "a/Thumbs.db", "a/._0.png", ".git/x.png", "__MACOSX/a/0.png"):
        (tmp_path / stray).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / stray).touch()
    write_classes(tmp_path / "7", ["1"], each=1)
    samples = read_class_folders(tmp_path)
    assert [*map(class_of, samples)] == ["7", "7", "background", "A"]
    assert class_of(samples[-1], ("a", "b")) == "a"
    for folder, message in (("a", "one folder a class"), ("none", "no such folder")):
        with pytest.raises(LabelError, match=message):
            read_class_folders(tmp_path / folder)


def test_each_class_is_on_both_sides_of_the_split(tmp_path):
    write_classes(write_classes(write_classes(tmp_path, "A", 20), "B", 2), "C", 1)
    train, validation = split_classes(read_class_folders(tmp_path))
    assert "".join(map(class_of, train)) == "A" * 18 + "BC"
    assert "".join(map(class_of, validation)) == "AAB"


def test_evaluate_counts_mistakes_unknown_classes_and_damage(run, tmp_path):
    write_classes(tmp_path, "ABO")
    shutil.copy(tmp_path / "A" / "0.png", tmp_path / "B" / "2.png")
    (tmp_path / "A" / "damaged.png").write_bytes(b"junk")
    status, out, err = run("evaluate", str(tmp_path), "--model", "cnn6", "--json")
    scores = json.loads(out)
    assert status == 1 and "damaged.png" in err and "has no class O" in err
    assert scores["all"] == {"images": 8, "accuracy": 50.0}
    assert scores["classes"]["B"] == {"images": 3, "accuracy": pytest.approx(200 / 3)}
    assert sorted(mistake["truth"] for mistake in scores["mistakes"]) == ["B", "O", "O"]
    names, counts = scores["confusion"].values()
    assert counts[names.index("B")][names.index("A")] == 1 and np.sum(counts) == 7
    page = tmp_path / "report.html"
    rows = run("evaluate", str(tmp_path), "--model", "cnn6", "--report", str(page))[1].splitlines()
    assert "3 of 3, the most confident first" in page.read_text()
    assert rows[2].split() == ["B", "3", "66.7", "A", "(1)"]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_accuracy_is_as_the_preset_says(name, data):
    classifier = CharacterClassifier(name)
    samples = read_class_folders(data / "dev" / "malaysia-characters")
    accuracy = evaluate_characters(classifier, samples).accuracy
    stated = classifier.preset.scores["malaysia-characters"]["accuracy"]
    assert accuracy == pytest.approx(stated, abs=0.6)
    assert accuracy >= {"cnn6": 96, "cnn4": 96}.get(name, 85)


def test_patches_of_unseen_photos_are_background(classifier, data):
    patches = list(background_patches(read_labels(data / "dev" / "openalpr")[::3], 10))
    assert labels(classifier, patches).count("background") > 0.97 * len(patches)
