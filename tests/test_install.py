"""A wheel, and an install from a git URL, each read a photo away from the checkout.

The wheel also serves `tfds.load`.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
TFDS_LOAD = """
import sys, tensorflow_datasets as tfds, alpr_tf.pipelines.tfds
config = {"download_config": tfds.download.DownloadConfig(manual_dir=sys.argv[1])}
photos = tfds.load("openalpr", split="eu", data_dir="built", download_and_prepare_kwargs=config)
print(*sorted(photo["plates"]["text"][0].decode() for photo in photos.as_numpy_iterator()))
"""


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_install_reads_a_photo(car, tmp_path, way):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    source, site = tmp_path / "source", tmp_path / "site"
    target = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        subprocess.run(["git", "clone", "--quiet", ROOT, source], check=True)
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
        (target,) = tmp_path.glob("*.whl")
        shutil.rmtree(source)
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, target], check=True)
    car.save(tmp_path / "car.jpg")

    def output(*command):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert str(site) in output(sys.executable, "-c", "import alpr_tf; print(alpr_tf.__file__)")
    assert "AB123CD" in output(site / "bin" / "alpr-tf", "read", "car.jpg", "--json")
    if way == "wheel" and find_spec("tensorflow_datasets"):
        manual = ROOT / "datasets" / "openalpr" / "dummy_data"
        assert output(sys.executable, "-c", TFDS_LOAD, manual).endswith("0012 1E5 AB123CD\n")
