"""The install without TensorFlow, simulated. `scripts/test-newest` makes a real one."""

import configparser
import subprocess
import sys
from pathlib import Path

import pytest

from alpr_tf.families.registry import open_preset
from alpr_tf.io import fonts

ROOT = Path(__file__).parents[1]
ONLY_IN_FULL = {
    "huggingface-hub",
    "keras",
    "matplotlib",
    "safetensors",
    "tensorboard",
    "tensorflow",
}
HIDE_PACKAGES = """
import sys
from importlib.machinery import PathFinder

class Light(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name not in ("keras", "tensorflow", "matplotlib", "tensorflow_datasets", "apache_beam"):
            return super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Light
import alpr_tf
"""


def light_python(code):
    return subprocess.run(
        [sys.executable, "-c", HIDE_PACKAGES + code], capture_output=True, text=True
    )


def test_the_light_requirements_are_the_full_ones_without_the_zoos():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    full = setup["options"]["install_requires"].split()
    _, *light = (ROOT / "requirements-light.txt").read_text().splitlines()
    assert light == [line for line in full if line.partition(">")[0] not in ONLY_IN_FULL]


@pytest.mark.parametrize(
    ("code", "install"),
    [
        ("alpr_tf.create_model", "."),
        ("from alpr_tf import train", "."),
        ("import alpr_tf.layers", "."),
        ("import alpr_tf.models", "."),
        ("alpr_tf.PlateReader('joint_small')", "."),
        ("alpr_tf.CharacterClassifier(runtime='keras')", "."),
        ("import alpr_tf.pipelines.tfds", "'.[tfds]'"),
        ("import alpr_tf.inference.beam", "'.[beam]'"),
    ],
)
def test_a_name_that_needs_more_says_what_to_install(code, install):
    assert f"`pip install {install}`" in light_python(code).stderr.splitlines()[-1]


def test_a_command_that_needs_more_says_so_in_one_line(tmp_path):
    arguments = ["export", "spotter", "--out", str(tmp_path / "served")]
    done = light_python(f"from alpr_tf.cli.main import main; sys.exit(main({arguments}))")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and "`pip install .`" in line


def test_other_code_sees_missing_packages_as_ever():
    done = light_python("import importlib.util as u; print(u.find_spec('keras')); import keras")
    assert done.stdout == "None\n" and done.stderr.endswith("No module named 'keras'\n")


def test_captions_have_the_whole_alphabet_without_matplotlib(monkeypatch):
    monkeypatch.setattr(fonts, "find_spec", lambda name: None)
    monkeypatch.setattr(fonts, "system_fonts", list)
    for character in open_preset("spotter").config.alphabet + "%":
        file = Path(fonts.font_for.__wrapped__(character, 20).path)
        assert file.parent == fonts.SHIPPED_FONTS and character in fonts.coverage(file)
