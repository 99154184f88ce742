"""Mask images, in a folder of their own or with names that end in `_mask`."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from tongueseg.data.inventory import Inventory
from tongueseg.data.labels import Labels
from tongueseg.data.layout import PICTURE_SUFFIXES
from tongueseg.data.problems import BadFile, Problem
from tongueseg.data.readers.entry import FILE_ERRORS, Entry, frame, problem
from tongueseg.data.readers.mask_values import decode_mask, looks_like_photo
from tongueseg.data.text import read_text
from tongueseg.photos import Photo, load_photo, open_image, orientation_of, turn


def read(inventory: Inventory, labels: Labels) -> Iterator[Entry | Problem]:
    for path in filter(inventory.is_named_as_mask, inventory.unread(PICTURE_SUFFIXES)):
        try:
            photo = inventory.photo_for(path)
            if photo is None and _is_photo(path):
                continue
            inventory.claim(path, photo)
            if photo is None:
                raise BadFile("is a mask with no photo. Add the photo, or remove the mask.")
            classes = read_classes(inventory.nearest(path, "class_names.txt"), inventory)
            yield Entry(photo, path, partial(draw_mask, path, labels, classes))
        except FILE_ERRORS as error:
            inventory.claim(path)
            yield problem(inventory.name(path), error)


def read_classes(path: Path | None, inventory: Inventory) -> list[str]:
    """The names of a mask's values, one a line."""
    inventory.claim(path)
    return read_text(path).strip().splitlines() if path else []


def draw_mask(path: Path, labels: Labels, classes: Sequence[str], photo: Photo) -> np.ndarray:
    with open_image(path.read_bytes(), path.name) as image:
        image.load()
    mask = turn(decode_mask(image, labels, classes), orientation_of(image))
    _, _, orientation = frame(photo, (mask.shape[1], mask.shape[0]))
    return turn(mask, orientation)


def _is_photo(path: Path) -> bool:
    """A folder called `labels` may also hold photos that wait to be labelled."""
    return looks_like_photo(load_photo(path, at_least=128, name=path.name).pixels)
