"""The `<name>_json` folders that LabelMe exports, each with its own numbering of labels."""

from collections.abc import Iterator
from functools import partial

from tongueseg.data.inventory import Inventory
from tongueseg.data.labels import Labels
from tongueseg.data.problems import BadFile, Problem
from tongueseg.data.readers.entry import FILE_ERRORS, Entry, problem
from tongueseg.data.readers.masks import draw_mask, read_classes

PHOTO, MASK, CLASSES = "img.png", "label.png", "label_names.txt"


def original_name(folder: str) -> str:
    return folder.removesuffix("_json")


def read(inventory: Inventory, labels: Labels) -> Iterator[Entry | Problem]:
    for path in (path for path in inventory.unread([".png"]) if path.name == MASK):
        folder = path.parent
        photo, names = folder / PHOTO, folder / CLASSES
        inventory.claim(path, photo, names, folder / "info.yaml")
        if folder.parent / f"{original_name(folder.name)}.json" in inventory:
            continue  # The file that it was exported from is read, and may be newer.
        try:
            if photo not in inventory:
                raise BadFile(f"is a mask with no {PHOTO} beside it. Export the folder again.")
            classes = read_classes(names if names in inventory else None, inventory)
            yield Entry(photo, path, partial(draw_mask, path, labels, classes))
        except FILE_ERRORS as error:
            yield problem(inventory.name(path), error)
