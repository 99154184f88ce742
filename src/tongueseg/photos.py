"""The one photo loader: whatever was saved, upright 8-bit RGB comes out."""

import io
import math
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from tongueseg.errors import TonguesegError

PhotoSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp"}
PHOTO_SUFFIXES |= {".heic", ".heif"}
JPEG_END = b"\xff\xd9"
MAX_PIXELS = 250_000_000
# Pillow's own limit would refuse a 200-megapixel phone photo.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF")
_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
}
_LITTER = {"__macosx", "@eadir", "$recycle.bin", "system volume information", "thumbs.db"}
_LITTER |= {"desktop.ini", "#recycle", "lost+found"}
_DAMAGED = "is cut short or damaged. Copy it again from the original."
_TOO_LARGE = f"has more than {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."


class PhotoError(TonguesegError):
    """A photo cannot be read."""


@dataclass(frozen=True)
class Photo:
    pixels: np.ndarray  # HxWx3 uint8, upright; smaller than `size` after reduced decoding
    size: tuple[int, int]  # width and height of the upright photo as it was saved
    profile: bytes | None = None  # ICC colour profile of `pixels`
    orientation: int = 1  # the EXIF orientation that has been applied


def load_photo(source: PhotoSource, at_least: int | None = None, name: str = "") -> Photo:
    """With `at_least`, a JPEG may be decoded smaller, down to that many pixels on its long side.

    `name` is what an error calls the photo; a path names itself.
    """
    if isinstance(source, str | os.PathLike):
        name = name or os.fspath(source)
        with _explained(name):
            source = Path(source).read_bytes()
    name = name or "The photo"
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, Image.Image):
        with _explained(name):
            return _from_image(source)
    if not isinstance(source, bytes | bytearray | memoryview):
        raise PhotoError(
            f"A photo is a path, bytes, a Pillow image or an array, not {type(source).__name__}."
        )
    content = bytes(source)
    with open_image(content, name) as image:
        if image.format in ("JPEG", "MPO") and image.mode != "CMYK":
            return _from_jpeg(content, image, at_least)
        return _from_image(image)


@contextmanager
def open_image(content: bytes, name: str) -> Iterator[ImageFile.ImageFile]:
    """Read an image's header. A failure to decode it inside the block becomes a `PhotoError`."""
    formats: tuple[str, ...] = _FORMATS
    if content[4:8] == b"ftyp":
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ("HEIF",)
    with _explained(name), Image.open(io.BytesIO(content), formats=formats) as image:
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        yield image


def orientation_of(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):
        return 1  # Viewers show a photo with broken EXIF as it is stored.
    return int(orientation) if orientation in range(2, 9) else 1


def turn(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Apply an EXIF orientation: 1 to 8 are all the ways to mirror and rotate a picture."""
    if orientation == 6:  # A phone held upright, so worth doing in one pass.
        return cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE)
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    axis = {2: 1, 3: -1, 4: 0, 7: -1, 8: 0}.get(orientation)
    return pixels if axis is None else cv2.flip(pixels, axis)


def find_photos(folder: Path) -> list[Path]:
    return [path for path in find_files(folder) if path.suffix.lower() in PHOTO_SUFFIXES]


def find_files(folder: Path, above: frozenset[Path] = frozenset()) -> list[Path]:
    """Every file under `folder`, sorted, without hidden files and what systems leave behind."""
    real = folder.resolve()
    if real in above:  # A link back to a parent.
        return []
    files = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _LITTER:
            continue
        path = folder / entry.name
        files += find_files(path, above | {real}) if entry.is_dir() else [path]
    return files


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise PhotoError(
            f"{name}: is empty, damaged or not a JPEG, PNG, BMP, TIFF, WebP or HEIC image. "
            "Copy or export it again."
        ) from None
    except Image.DecompressionBombError:
        raise PhotoError(f"{name}: {_TOO_LARGE}") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, cv2.error) as error:
        cause = getattr(error, "strerror", None)
        raise PhotoError(f"{name}: {f'{cause}.' if cause else _DAMAGED}") from error


def _from_array(pixels: np.ndarray) -> Photo:
    if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8 or not pixels.size:
        raise PhotoError(
            "An array must be height x width x 3 RGB of uint8; "
            f"this one has shape {pixels.shape} and type {pixels.dtype}."
        )
    return Photo(pixels, (pixels.shape[1], pixels.shape[0]))


def _from_jpeg(content: bytes, header: ImageFile.ImageFile, at_least: int | None) -> Photo:
    # Some OpenCV releases fill the missing part of a cut-off JPEG from an earlier picture.
    assert header.fp
    if content.rfind(JPEG_END) < header.fp.tell():
        raise EOFError
    # OpenCV decodes straight into the array; Pillow would copy the pixels twice more.
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
    if at_least:
        # A factor that leaves a remainder would pad the edge, and so shift the whole picture.
        most, exact = max(header.size) / at_least, math.gcd(*header.size)
        flags |= next(
            (flag for by, flag in _REDUCTIONS.items() if by <= most and not exact % by), 0
        )
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    if pixels is None:
        raise EOFError
    return _upright(pixels, header)


def _from_image(image: Image.Image) -> Photo:
    image.load()  # A TIFF turns itself upright here.
    if not image.width or not image.height:
        raise ValueError
    if image.mode.startswith("I") or image.mode == "F":  # Pillow would clip these to 255.
        grey = np.asarray(image)
        white = next((top for top in (1, 255) if grey.max() <= top), 65535)
        rgb = Image.fromarray(np.rint(grey.clip(0, white) * (255 / white)).astype(np.uint8))
    elif image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        rgb = Image.alpha_composite(paper, image.convert("RGBA"))
    else:
        rgb = image
    return _upright(np.asarray(rgb if rgb.mode == "RGB" else rgb.convert("RGB")), image)


def _upright(pixels: np.ndarray, image: Image.Image) -> Photo:
    orientation = orientation_of(image)
    size = (image.height, image.width) if orientation >= 5 else image.size
    # A grey or CMYK profile does not describe the RGB pixels made from it.
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    return Photo(turn(pixels, orientation), size, profile or None, orientation)
