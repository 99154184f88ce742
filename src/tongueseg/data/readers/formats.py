"""Every reader in turn, each on the files that the earlier ones left."""

from collections.abc import Iterator

from tongueseg.data.inventory import Inventory
from tongueseg.data.labels import Labels
from tongueseg.data.problems import Problem
from tongueseg.data.readers import coco, exported, labelme, masks, yolo
from tongueseg.data.readers.entry import Entry, Reader
from tongueseg.photos import PHOTO_SUFFIXES

READERS: tuple[Reader, ...] = (labelme.read, coco.read, exported.read, yolo.read, masks.read)


def read_entries(inventory: Inventory, labels: Labels) -> Iterator[Entry | Problem]:
    for reader in READERS:
        yield from reader(inventory, labels)
    for path in inventory.unread([".json"]):
        if unlabelled := list(filter(inventory.is_unread, inventory.photos_beside(path))):
            inventory.claim(path, *unlabelled)
            cause = "is neither LabelMe nor COCO. Export it as one of them, or move it elsewhere."
            yield Problem(inventory.name(path), cause)
    for path in inventory.unread(PHOTO_SUFFIXES):
        inventory.claim(path)
        yield Entry(path)
