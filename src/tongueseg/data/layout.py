"""What the names of folders and files say about the pictures in them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePath

from tongueseg.data.dataset import CONTACT_SHEET
from tongueseg.data.labels import fold
from tongueseg.photos import PHOTO_SUFFIXES

PHOTO_WORDS = re.compile(
    r"(jpeg)?images?|imgs?|photos?|pictures?|raw|originals?|dataset|原图|图片|图像|照片"
)
MASK_WORDS = re.compile(
    r"masks?|labels?|annots?|annotations?|gt|groundtruths?|seg|segmentations?"
    r"|segmentationclass(png|aug)?|jsons?|掩码|掩膜|标签|标注"
)
PART_WORDS = re.compile(r"train(ing)?|val(id(ation)?)?|test(ing)?")
# Folders in which exporters put the answer drawn on the photo, or the same masks again.
PREVIEW_WORDS = re.compile(
    r"(segmentationclass)?visuali[sz]ations?|segmentationobject.*|viz|overlays?"
)
PREVIEW_FILES = {"label_viz.png", CONTACT_SHEET}
MASK_ENDING = re.compile(r"[-_. ](mask|label|gt|seg|segmentation)$")
PHOTO_ENDING = re.compile(f"({'|'.join(map(re.escape, PHOTO_SUFFIXES))})$")
PICTURE_SUFFIXES = PHOTO_SUFFIXES | {".gif"}  # Some masks are GIFs.


def is_preview(folders: Sequence[str], name: str) -> bool:
    """Whether a picture has the answer drawn on it, which makes it neither photo nor mask."""
    words = [_words(folder) for folder in folders]
    return (
        name.lower() in PREVIEW_FILES
        or words[-2:] == [("groundtruth",), ("images",)]
        or any(PREVIEW_WORDS.fullmatch("".join(folder)) for folder in words)
    )


def mask_marks(folders: Sequence[str], stem: str) -> int:
    """How many parts of a path call the file a mask, after the last that calls it a photo."""
    marks = 0
    for folder in folders:
        if any(map(MASK_WORDS.fullmatch, _words(folder))):
            marks += 1
        elif any(map(PHOTO_WORDS.fullmatch, _words(folder))):
            marks = 0
    return marks + bool(MASK_ENDING.search(fold(stem)))


def photo_stems(label: PurePath) -> list[str]:
    """What the photo of a label such as `a_mask.png` or `a.jpg.json` may be called."""
    stem = fold(label.stem)
    return [stem, PHOTO_ENDING.sub("", MASK_ENDING.sub("", stem))]


@lru_cache(maxsize=1024)
def place(folder: PurePath) -> tuple[str, ...]:
    """A folder without the words that part photos from labels, so that both have one place."""
    names = (
        " ".join(
            word
            for word in _words(name)
            if not PHOTO_WORDS.fullmatch(word) and not MASK_WORDS.fullmatch(word)
        )
        for name in folder.parts
    )
    return tuple(name for name in names if name)


def is_structural(folder: str) -> bool:
    """Whether a name such as `images` or `train` says nothing of who is in the photos."""
    kinds = (PHOTO_WORDS, MASK_WORDS, PART_WORDS)
    return all(any(kind.fullmatch(word) for kind in kinds) for word in _words(folder))


@lru_cache(maxsize=1024)
def _words(name: str) -> tuple[str, ...]:
    return tuple(re.split(r"[-_ ]+", re.sub(r"ground[-_ ]truth", "groundtruth", fold(name))))
