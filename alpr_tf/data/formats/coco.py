"""COCO: one JSON file of images and annotations. The text is an attribute of an annotation."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats.names import plate_classes, text_among
from alpr_tf.data.formats.tree import Tree, read_bytes, read_text
from alpr_tf.data.samples import Label, Sample, outlined, plate_box


def read(tree: Tree) -> Iterator[Sample]:
    for file in tree.files(".json"):
        with tree.reading(file):
            if is_coco(file):
                yield from _read_file(tree, file)


def is_coco(file: str) -> bool:
    content = read_bytes(file).replace(b"\0", b"")
    return b'"annotations"' in content and b'"file_name"' in content


def _read_file(tree: Tree, file: str) -> Iterator[Sample]:
    text = read_text(file)
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        return tree.fault(f"{file}:{error.lineno}", f"not sound JSON ({error.msg})")
    except RecursionError:
        return tree.fault(file, "not a COCO file: its JSON is nested too deeply")
    except ValueError:
        return tree.fault(file, "not a COCO file: it holds a number of thousands of digits")
    with _shaped("a COCO file"):
        names = {str(kind["id"]): str(kind["name"]) for kind in content.get("categories", ())}
        images = {str(image["id"]): str(image["file_name"]) for image in content["images"]}
        kinds = [str(item.get("category_id", "")) for item in content["annotations"]]
    kinds = [names.get(kind, kind) for kind in kinds]
    texts = plate_classes(tree, file, kinds, names.values(), may_be_texts=True)
    plates = defaultdict(list)
    for number, (item, kind) in enumerate(zip(content["annotations"], kinds, strict=True), 1):
        origin = f"{file}, annotation {item.get('id', number)}"
        with tree.reading(origin), _shaped("a COCO annotation"):
            if str(item["image_id"]) not in images:
                raise LabelError(f"no image has the id {item['image_id']}")
            if kind in texts:
                plates[str(item["image_id"])].append(_label(item, texts[kind], origin))
    for key, name in images.items():
        origin = f"{file}, image {key}"
        with tree.reading(origin):
            photo = tree.locate(name, file, hint=os.path.basename(file))
            yield Sample(Path(photo), tuple(plates[key]), None, origin)


@contextmanager
def _shaped(what: str) -> Iterator[None]:
    try:
        yield
    except LabelError:
        raise
    except KeyError as error:
        raise LabelError(f"{what} needs {error}") from None
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise LabelError(f"not {what} ({error})") from None


def _label(item: dict[str, Any], name: str | None, origin: str) -> Label:
    text = text_among([*(item.get("attributes") or {}).items(), *item.items()]) or name
    box = corners = None
    polygons = item.get("segmentation")
    if isinstance(polygons, list) and len(polygons) == 1 and polygons[0]:
        box, corners = outlined(np.array(polygons[0], np.float64).reshape(-1, 2))
    if item.get("bbox") or box is None:
        x, y, width, height = map(float, item["bbox"])
        box = plate_box(x, y, x + width, y + height)
    return Label(text, box, corners, origin=origin)
