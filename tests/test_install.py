"""A wheel, and an install from a git URL, each read a photo away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]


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
    assert "AB123CD" in output(site / "bin" / "alpr-tf", "read", "car.jpg")
