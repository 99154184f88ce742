"""YOLO's text files: a line a polygon, as a class number and shares of the photo's size."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import yaml

from tongueseg.data.inventory import Inventory
from tongueseg.data.labels import Labels
from tongueseg.data.problems import BadFile, Problem
from tongueseg.data.readers.entry import FILE_ERRORS, Entry, problem
from tongueseg.data.readers.shapes import Shape, as_points, draw_shapes
from tongueseg.data.text import read_text
from tongueseg.photos import Photo

CLASS_FILES = ("data.yaml", "dataset.yaml", "data.yml", "classes.txt", "obj.names")
LINE = re.compile(r"^[ \t]*(\d{1,6})(?:\.0*)?(?:[ \t]+[-+.\deE]+){4,}\s*$", re.MULTILINE)
# Shares are rounded in the file, which must not take a corner into the pixel before.
ROUNDING = 0.01


def read(inventory: Inventory, labels: Labels) -> Iterator[Entry | Problem]:
    texts = [path for path in inventory.unread([".txt"]) if path.name not in CLASS_FILES]
    used = {path: _classes_used(path) for path in texts}
    folders = {path.parent for path in texts if used[path]}
    unnamed: dict[str, set[int]] = {}
    for path in texts:
        unnamed.setdefault(inventory.origin(path), set()).update(used[path])
    class_names = cache(_class_names)

    for path in texts:
        if path.parent not in folders and path.parent.name.lower() != "labels":
            continue
        try:
            photo = inventory.photo_for(path)
            if photo is None and not used[path]:
                continue  # A note.
            class_file = inventory.nearest(path, *CLASS_FILES)
            inventory.claim(path, photo, class_file)
            if photo is None:
                raise BadFile("is a label with no photo. Add the photo, or remove the label.")
            names = class_names(class_file) if class_file else {}
            if not names and len(classes := unnamed[inventory.origin(path)]) == 1:
                names = dict.fromkeys(classes, "tongue")
            yield Entry(photo, path, partial(_draw, _polygons(path, names, labels)))
        except FILE_ERRORS as error:
            inventory.claim(path)
            yield problem(inventory.name(path), error)


def _classes_used(path: Path) -> set[int]:
    try:
        return {int(number) for number in LINE.findall(read_text(path))}
    except FILE_ERRORS:
        return set()  # Reported later, if it turns out to be a photo's label.


def _class_names(path: Path) -> dict[int, str]:
    text = read_text(path)
    try:
        is_yaml = path.suffix in (".yaml", ".yml")
        names = yaml.safe_load(text).get("names", []) if is_yaml else text.strip().splitlines()
        numbered = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): str(name) for number, name in numbered if str(name) != str(number)}
    except (yaml.YAMLError, AttributeError, TypeError, ValueError):
        raise BadFile(f"its class names in {path.name} cannot be read. Correct them.") from None


def _polygons(path: Path, names: dict[int, str], labels: Labels) -> list[Shape]:
    found, polygons = [], []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if not line.strip():
            continue
        where, match = f"line {number}", LINE.match(line)
        shares = line.split()[1:]
        if not match or len(shares) % 2:
            raise BadFile(f"{where} is not a class and x y pairs. Export it again.")
        found.append(names.get(int(match[1]), match[1]))
        if (value := labels.value(found[-1])) is None:
            continue
        if len(shares) == 4:
            raise BadFile(f"{where} is a box, not an outline. Export polygons.")
        points = as_points(np.reshape(shares, (-1, 2)), where)
        if abs(points).max() > 2:
            raise BadFile(f"{where} is in pixels, not shares of the photo. Export it again.")
        polygons.append(Shape(where, "polygon", points, value))
    labels.require_tongue(found)
    return polygons


def _draw(polygons: list[Shape], photo: Photo) -> np.ndarray:
    scaled = (replace(shape, points=shape.points * photo.size + ROUNDING) for shape in polygons)
    return draw_shapes(scaled, *photo.size)
