"""LabelMe's JSON, of any version, and X-AnyLabeling's."""

import base64
import filecmp
import io
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from PIL import Image

from tongueseg.data.inventory import Inventory
from tongueseg.data.labels import Labels
from tongueseg.data.problems import BadFile, Problem
from tongueseg.data.readers.entry import FILE_ERRORS, Entry, frame, problem
from tongueseg.data.readers.shapes import Shape, as_points, draw_shapes
from tongueseg.data.text import read_document
from tongueseg.photos import Photo, open_image, orientation_of, turn

FIRST_UPRIGHT_VERSION = [3, 11]


def read(inventory: Inventory, labels: Labels) -> Iterator[Entry | Problem]:
    for path in inventory.unread([".json"]):
        try:
            document = read_document(path)
            if isinstance(document, dict) and document.keys() & {"shapes", "imagePath"}:
                inventory.claim(path)
                yield _entry(path, document, inventory, labels)
        except FILE_ERRORS as error:
            inventory.claim(path, *inventory.photos_beside(path))
            yield problem(inventory.name(path), error)


def _entry(path: Path, document: dict[str, Any], inventory: Inventory, labels: Labels) -> Entry:
    written = str(document.get("imagePath") or "")
    try:
        photo = _find_photo(path, written, inventory)
    except BadFile:
        if not document.get("imageData"):
            raise
        photo = next(iter(inventory.photos_beside(path)), path)
    # Even if the embedded copy is read instead, the file must not be taken as unlabelled.
    inventory.claim(photo)

    shapes = _shapes(document.get("shapes"), labels)
    size, stored = _size(document), _ignores_exif(document)
    embedded = None
    if document.get("imageData"):
        embedded = _decode(document["imageData"], "imageData")
        embedded = embedded if stored else _as_shown(embedded, size)

    def draw(photo: Photo) -> np.ndarray:
        width, height, orientation = frame(photo, size, stored)
        return turn(draw_shapes(shapes, width, height), orientation)

    return Entry(photo, path, draw, embedded)


def _find_photo(path: Path, written: str, inventory: Inventory) -> Path:
    named = inventory.photo_at(path.parent, written)
    beside = inventory.photos_beside(path)
    if named and (named in beside or all(map(inventory.is_named_as_mask, beside))):
        return named
    if named and not filecmp.cmp(named, beside[0], shallow=False):
        raise BadFile(
            f"names {inventory.name(named)} as its photo, but lies beside {beside[0].name}, "
            "which is another. Correct imagePath or the file's name."
        )
    # After renaming, the file's own name is a better guide than the path written in it.
    own_name = written if PureWindowsPath(written).stem == path.stem else ""
    photo = inventory.photo_for(path, own_name) or inventory.photo_for(path, written)
    if photo is None:
        raise BadFile(
            f"its photo {written or path.stem} is not in the sources. "
            "Put the photo beside it, or add the photo's folder as a source."
        )
    return photo


def _shapes(written: object, labels: Labels) -> list[Shape]:
    if not isinstance(written, list) or not all(isinstance(shape, dict) for shape in written):
        raise BadFile('has no list of "shapes". Save it again in LabelMe.')
    names = [str(shape.get("label", "")) for shape in written]
    labels.require_tongue(names)
    shapes = []
    for index, (shape, name) in enumerate(zip(written, names, strict=True)):
        if (value := labels.value(name)) is not None:
            where, kind = f"shapes[{index}]", str(shape.get("shape_type") or "polygon")
            patch = _patch(shape.get("mask"), where) if kind == "mask" else None
            shapes.append(Shape(where, kind, as_points(shape.get("points"), where), value, patch))
    return shapes


def _patch(written: object, where: str) -> Image.Image:
    with open_image(_decode(written, f"{where}.mask"), f"{where}.mask") as image:
        return Image.fromarray(np.atleast_3d(np.asarray(image))[..., :3].any(axis=2))


def _decode(written: Any, where: str) -> bytes:
    try:
        return base64.b64decode(written.rpartition("base64,")[2])
    except (AttributeError, ValueError):
        raise BadFile(f"{where} is not a base64 image. Save the file again in LabelMe.") from None


def _size(document: dict[str, Any]) -> tuple[int, int] | None:
    try:
        width, height = (int(document.get(key) or 0) for key in ("imageWidth", "imageHeight"))
    except (TypeError, ValueError, OverflowError):
        raise BadFile("imageWidth or imageHeight is not a number. Correct it.") from None
    return (width, height) if width > 0 and height > 0 else None


def _ignores_exif(document: dict[str, Any]) -> bool:
    version = [int(part) for part in re.findall(r"\d{1,9}", str(document.get("version")))]
    x_anylabeling = any("difficult" in shape for shape in document["shapes"])
    return x_anylabeling or (bool(version) and version < FIRST_UPRIGHT_VERSION)


def _as_shown(embedded: bytes, size: tuple[int, int] | None) -> bytes:
    """LabelMe shows embedded pixels as they are, so an orientation tag left on them is stale."""
    with open_image(embedded, "imageData") as image:
        if orientation_of(image) == 1 or size not in (None, image.size):
            return embedded
        untagged = io.BytesIO()
        image.convert("RGB").save(untagged, "PNG", compress_level=1, exif=b"")
        return untagged.getvalue()
