"""Pascal VOC: an XML file a photo. The text is an attribute of an object, or its name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats.names import plate_classes, text_among
from alpr_tf.data.formats.tree import Tree, numbers, read_bytes
from alpr_tf.data.samples import Label, Sample, plate_box

_ROOT = re.compile(rb"<annotation[\s>]")
_OBJECT = re.compile(rb"<object[\s>]")

_Photo = tuple[str, str, list[tuple[str, Label]]]
"""The label file, its photo, and each box with its name."""


def read(tree: Tree) -> Iterator[Sample]:
    sets: dict[str, list[_Photo]] = defaultdict(list)
    for file in tree.files(".xml"):
        with tree.reading(file):
            content = read_bytes(file)
            if file == tree.named or _ROOT.search(content.replace(b"\0", b"")):
                tree.claimed.update(tree.beside(file))
                sets[os.path.dirname(file) or os.curdir].append(_photo(tree, file, content))
    for folder, photos in sets.items():
        with tree.reading(folder):
            names = (name for _, _, boxes in photos for name, _ in boxes)
            texts = plate_classes(tree, folder, names, may_be_texts=True)
            for file, photo, boxes in photos:
                plates = (replace(b, text=b.text or texts[n]) for n, b in boxes if n in texts)
                yield Sample(Path(photo), tuple(plates), None, file)


def _photo(tree: Tree, file: str, content: bytes) -> _Photo:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(content)
    except DefusedXmlException:
        raise LabelError("declares XML entities, which are not expanded; remove them") from None
    except (ParseError, LookupError, ValueError) as error:
        raise LabelError(f"not sound XML ({error})") from None
    if root.tag != "annotation":
        raise LabelError(f"not Pascal VOC: it starts with <{root.tag}>, not <annotation>")
    # Photos and their label files are often renamed together, which leaves <filename> stale.
    beside, name = tree.beside(file), (root.findtext("filename") or "").strip()
    if len(beside) != 1 and not name:
        raise LabelError("no photo has this file's name, and there is no <filename>")
    photo = beside[0] if len(beside) == 1 else tree.locate(name, file, hint=file)
    starts, boxes = _OBJECT.finditer(content), []
    for item in root.iterfind("object"):
        start = next(starts, None)
        line = start and content.count(b"\n", 0, start.start()) + 1
        origin = f"{file}:{line}" if line else file
        with tree.reading(origin):
            boxes.append(((item.findtext("name") or "").strip(), _label(item, origin)))
    return file, photo, boxes


def _label(item: Element, origin: str) -> Label:
    sides = [item.findtext(f"bndbox/{side}", "") for side in ("xmin", "ymin", "xmax", "ymax")]
    if not all(sides):
        raise LabelError("an object needs <bndbox> with xmin, ymin, xmax and ymax")
    attributes = [(a.findtext("name", ""), a.findtext("value")) for a in item.iter("attribute")]
    attributes += [(child.tag, child.text) for child in (*item, *item.iterfind("attributes/*"))]
    text = text_among([*attributes, *item.attrib.items()])
    return Label(text, plate_box(*numbers(sides)), origin=origin)
