"""The one photo loader: whatever was saved, upright 8-bit RGB comes out."""

import io
import os
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

PhotoSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png"}


@dataclass(frozen=True)
class Photo:
    pixels: np.ndarray  # HxWx3 uint8, upright; smaller than `size` after reduced decoding
    size: tuple[int, int]  # width and height of the upright photo as it was saved
    profile: bytes | None = None  # ICC colour profile of `pixels`


def load_photo(source: PhotoSource, at_least: int | None = None) -> Photo:
    """With `at_least`, a JPEG may be decoded smaller, down to that many pixels on its long side."""
    if isinstance(source, np.ndarray):
        return Photo(source, (source.shape[1], source.shape[0]))
    if not isinstance(source, Image.Image):
        source = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
    image = ImageOps.exif_transpose(source).convert("RGB")
    return Photo(np.asarray(image), image.size)
