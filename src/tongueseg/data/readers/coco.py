"""COCO's JSON, with polygons or run-length masks."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as rle

from tongueseg.data.inventory import Inventory
from tongueseg.data.labels import Labels
from tongueseg.data.problems import BadFile, Problem
from tongueseg.data.readers.entry import FILE_ERRORS, Entry, frame, problem
from tongueseg.data.readers.shapes import Shape, as_points, require_visible_tongue
from tongueseg.data.text import read_document
from tongueseg.photos import Photo, turn

MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)
Region = tuple[str, Any]  # a category's name and a segmentation


def read(inventory: Inventory, labels: Labels) -> Iterator[Entry | Problem]:
    for path in inventory.unread([".json"]):
        try:
            document = read_document(path)
            if isinstance(document, dict) and document.keys() >= {"images", "annotations"}:
                inventory.claim(path)
                yield from _entries(path, document, inventory, labels)
        except FILE_ERRORS as error:
            yield problem(inventory.name(path), error)
        except MALFORMED as error:
            yield Problem(inventory.name(path), f"is not valid COCO ({error!r}). Export it again.")


def _entries(
    path: Path, document: dict[str, Any], inventory: Inventory, labels: Labels
) -> Iterator[Entry | Problem]:
    # Some exporters write an id as a number in one list and as text in another.
    categories = {str(item["id"]): str(item["name"]) for item in document.get("categories", [])}
    images = {str(image["id"]): image for image in document["images"]}
    regions: dict[str, list[Region]] = defaultdict(list)
    for annotation in document["annotations"]:
        category = str(annotation["category_id"])
        region = categories.get(category, category), annotation.get("segmentation")
        regions[str(annotation["image_id"])].append(region)
    if len(images) < len(document["images"]) or regions.keys() - images.keys():
        raise BadFile("has image ids that are repeated or missing. Export it again.")

    for key, image in images.items():
        written = str(image["file_name"])
        try:
            photo = _find_photo(path, written, inventory)
            inventory.claim(photo)
            labels.require_tongue(name for name, _ in regions[key])
            size = (int(image["width"]), int(image["height"])) if image.get("width") else None
            yield Entry(photo, path, partial(_draw, written, regions[key], size, labels))
        except BadFile as error:
            yield Problem(inventory.name(path), f"{written} {error}")


def _find_photo(path: Path, written: str, inventory: Inventory) -> Path:
    # `annotations/instances_train.json` describes `train/` or `images/train/`.
    part = path.stem.rpartition("_")[2]
    for base in (path.parent, path.parent.parent):
        for folder in (base, base / part, base / "images" / part, base / "images"):
            if photo := inventory.photo_at(folder, written):
                return photo
    near = [
        photo
        for photo in inventory.photos_named(written)
        if inventory.origin(photo) == inventory.origin(path)
    ]
    if found := inventory.photo_for(path, written) or (near[0] if len(near) == 1 else None):
        return found
    raise BadFile(
        f"matches {len(near)} photos in the source. Correct its file_name, or add the photo."
    )


def _draw(
    written: str, regions: list[Region], size: tuple[int, int] | None, labels: Labels, photo: Photo
) -> np.ndarray:
    try:
        width, height, orientation = frame(photo, size)
        mask = np.zeros((height, width), np.uint8)
        for name, segmentation in regions:
            if (value := labels.value(name)) is not None:
                mask[_region(segmentation, value, width, height)] = value
        if regions:
            require_visible_tongue(mask)
    except BadFile as error:
        raise BadFile(f"{written} {error}") from None
    except MALFORMED:
        raise BadFile(f"{written} has a damaged segmentation. Export it again.") from None
    return turn(mask, orientation)


def _region(segmentation: Any, value: int, width: int, height: int) -> np.ndarray:
    if not segmentation:
        raise BadFile("has a box but no outline. Export polygons or masks.")
    if isinstance(segmentation, list):
        where = "has a segmentation that"
        outlines = [as_points(np.reshape(flat, (-1, 2)), where) for flat in segmentation]
        polygons = [Shape(where, "polygon", points, value).points.ravel() for points in outlines]
        encoded = rle.merge(rle.frPyObjects([flat.tolist() for flat in polygons], height, width))
    else:
        if segmentation["size"] != [height, width]:
            raise BadFile(f"has a mask of another size than {width}x{height}. Export it again.")
        encoded = segmentation
        if isinstance(segmentation["counts"], list):
            if sum(segmentation["counts"]) != width * height:
                raise ValueError
            encoded = rle.frPyObjects(segmentation, height, width)
    return rle.decode(encoded) > 0
