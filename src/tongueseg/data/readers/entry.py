"""What a reader gives: entries, each a photo and a way to draw its mask."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

import numpy as np

from tongueseg.data.inventory import Inventory
from tongueseg.data.labels import Labels
from tongueseg.data.problems import BadFile, Problem
from tongueseg.photos import Photo, PhotoError

# What reading one bad file can raise. The other files are still read.
FILE_ERRORS = (BadFile, PhotoError, OSError)


@dataclass(frozen=True)
class Entry:
    photo: Path  # the label file, if that holds the only copy of the photo
    label: Path | None = None
    draw: Callable[[Photo], np.ndarray] | None = None  # the upright mask; may raise BadFile
    embedded: bytes | None = None  # the photo's bytes, if they are not those of the file


# A reader claims the files of its format from the inventory, and leaves slow work to `draw`.
Reader = Callable[[Inventory, Labels], Iterator[Entry | Problem]]


def problem(file: str, error: Exception) -> Problem:
    if isinstance(error, OSError):
        return Problem(file, f"cannot be read ({error.strerror}). Check the file and its access.")
    return Problem(file, str(error).removeprefix(f"{PurePath(file).name}: "))


def frame(photo: Photo, size: tuple[int, int] | None, stored: bool = False) -> tuple[int, int, int]:
    """The width and height that a label was drawn at, and the turn that makes it upright.

    `size` is what the label says. Where that does not tell, `stored` says whether its tool
    ignores EXIF orientation.
    """
    as_stored = photo.size[::-1] if photo.orientation >= 5 else photo.size
    frames = [(*photo.size, 1), (*as_stored, photo.orientation)]
    for width, height, orientation in reversed(frames) if stored else frames:
        if size in (None, (width, height)):
            return width, height, orientation
    raise BadFile(
        "was made for a photo of {}x{}, but the photo is {}x{}. ".format(*size or (), *photo.size)
        + "Restore the photo that was labelled, or label this one."
    )
