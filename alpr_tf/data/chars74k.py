"""How and Sahari's training data: Chars74K's computer fonts, and CIFAR-10 as the background."""

import pickletools
import string
from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np

from alpr_tf.core.alphabet import BACKGROUND, MALAYSIAN_CLASSES
from alpr_tf.core.errors import ImageError, LabelError
from alpr_tf.io.characters import SIDE
from alpr_tf.io.folders import find_inputs
from alpr_tf.io.images import load_image

PER_CLASS, TRAINING_PER_CLASS = 1016, 850
CHARS74K_FILE, CIFAR_FILE = "chars74k_fnt_28.npz", "cifar10_sample.npz"
_CIFAR_RECORD = 1 + 3 * 32 * 32

Examples = tuple[np.ndarray, np.ndarray]
"""Pictures `(N, 28, 28, 1)` as uint8, and their class numbers."""


def paper_split(chars74k: Path, cifar: Path) -> tuple[Examples, Examples]:
    """Of each class, the first 850 in 1,016 for training and the others for validation."""
    groups = {name: 255 - images for name, images in read_chars74k(chars74k).items()}
    groups[BACKGROUND] = read_cifar(cifar)
    sides: tuple[list[np.ndarray], list[np.ndarray]] = ([], [])
    for name in MALAYSIAN_CLASSES:
        if len(groups[name]) < 2:
            source = cifar if name == BACKGROUND else chars74k
            raise LabelError(f"{source}: fewer than two pictures of the class {name}")
        cut = len(groups[name]) * TRAINING_PER_CLASS // PER_CLASS
        sides[0].append(groups[name][:cut])
        sides[1].append(groups[name][cut:])
    train, validation = (
        (np.concatenate(side)[..., None], np.repeat(range(len(side)), [*map(len, side)]))
        for side in sides
    )
    return train, validation


def read_chars74k(path: Path) -> dict[str, np.ndarray]:
    """Each class's black-on-white glyphs by font, from our archive or `English/Fnt` above it."""
    names = [name for name in MALAYSIAN_CLASSES if name != BACKGROUND]
    if archive := _archive(path, CHARS74K_FILE):
        images, labels, fonts = _arrays(archive, "images", "labels", "font_ids")
        order = np.argsort(fonts, kind="stable")
        return {name: _small(images[order[labels[order] == name]]) for name in names}
    first = next((p for p in sorted(path.rglob("Sample001")) if p.parent.name == "Fnt"), None)
    root = first.parent if first else path
    if not (root / "Sample001").is_dir():
        raise LabelError(f"{path}: neither {CHARS74K_FILE} nor Chars74K's Fnt/Sample001 is here")
    order_of_folders = string.digits + string.ascii_uppercase
    return {n: _folder(root / f"Sample{order_of_folders.index(n) + 1:03}") for n in names}


def read_cifar(path: Path) -> np.ndarray:
    """1,016 grey pictures, from our archive, CIFAR-10's first batch or a folder of pictures."""
    if archive := _archive(path, CIFAR_FILE):
        return _small(_arrays(archive, "images")[0][:PER_CLASS])
    if batch := next(path.rglob("data_batch_1.bin"), None):
        data = np.fromfile(batch, np.uint8, PER_CLASS * _CIFAR_RECORD)
        if data.size % _CIFAR_RECORD:
            raise LabelError(f"{batch}: not a batch of CIFAR-10")
        planes = data.reshape(-1, _CIFAR_RECORD)[:, 1:]
    elif batch := next(path.rglob("data_batch_1"), None):
        planes = _pickled_planes(batch)[:PER_CLASS]
    elif any(path.rglob("Sample001")) or (path / CHARS74K_FILE).exists():
        raise LabelError(f"{path}: Chars74K is here, but not CIFAR-10; name its folder too")
    else:
        return _folder(path)
    return _small(planes.reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1))


def _pickled_planes(file: Path) -> np.ndarray:
    """The pixels are the pickle's one long string. Listing its opcodes runs none of them."""
    try:
        with file.open("rb") as stream:
            for _, value, _ in pickletools.genops(stream):
                if isinstance(value, str) and len(value) >= _CIFAR_RECORD - 1:
                    data = np.frombuffer(value.encode("latin-1"), np.uint8)
                    return data.reshape(-1, _CIFAR_RECORD - 1)
    except ValueError:
        pass
    raise LabelError(f"{file}: not a batch of CIFAR-10")


def _archive(path: Path, name: str) -> Path | None:
    if not path.exists():
        raise LabelError(f"{path}: no such file or folder")
    return next((file for file in (path, path / name) if file.is_file()), None)


def _arrays(file: Path, *names: str) -> list[np.ndarray]:
    try:
        with np.load(file, allow_pickle=False) as archive:
            return [archive[name] for name in names]
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile):
        raise LabelError(f"{file}: not a NumPy archive of {', '.join(names)}") from None


def _folder(folder: Path) -> np.ndarray:
    """As many as 1,016 pictures, taken evenly from those below a folder."""
    files = [item.path for item in find_inputs([str(folder)])]
    images = []
    for file in files[:: max(1, len(files) // PER_CLASS)][:PER_CLASS]:
        try:
            images.append(load_image(file))
        except ImageError as error:
            raise LabelError(f"{file}: {error}") from None
    return _small(images)


def _small(images: Iterable[np.ndarray]) -> np.ndarray:
    small = [cv2.resize(load_image(x), (SIDE, SIDE), interpolation=cv2.INTER_AREA) for x in images]
    return np.array(small, np.uint8).reshape(-1, SIDE, SIDE)
