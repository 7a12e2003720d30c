import os
from pathlib import Path

import pytest
from scenes import scene

from alpr_tf import PlateReader
from alpr_tf.cli.main import main


@pytest.fixture(scope="session")
def reader():
    return PlateReader(threads=2)


@pytest.fixture(scope="session")
def data():
    if "ALPR_TF_DATA" not in os.environ:
        pytest.skip("real photos: set ALPR_TF_DATA to the folder that holds train/ and dev/")
    return Path(os.environ["ALPR_TF_DATA"])


@pytest.fixture(scope="session")
def car():
    """An RGB photo of one plate, AB123CD, whose box is (220, 300, 420, 344)."""
    return scene((640, 480), {"AB123CD": (220, 300, 200)})


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(arguments)
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def in_tmp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
