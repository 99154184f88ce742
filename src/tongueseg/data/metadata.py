"""A photo's file without its metadata, and with exactly the same pixels."""

import io
import re
import struct

from PIL import ExifTags, Image

from tongueseg.photos import JPEG_END, Photo

JPEG_START, PNG_START = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
# Any marker but those that occur inside compressed data.
JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
START_OF_SCAN, APP0, APP1, APP15 = 0xDA, 0xE0, 0xE1, 0xEF
PNG_PIXEL_CHUNKS = {b"IHDR", b"PLTE", b"tRNS", b"iCCP", b"IDAT", b"IEND"}


def without_metadata(content: bytes, photo: Photo) -> tuple[bytes, str]:
    """The file to store and its suffix. Only the colour profile and the orientation are kept."""
    if content.startswith(JPEG_START):
        return _strip_jpeg(content, photo.orientation), ".jpg"
    if content.startswith(PNG_START) and photo.orientation == 1:
        return _strip_png(content), ".png"
    encoded = io.BytesIO()
    Image.fromarray(photo.pixels).save(encoded, "PNG", compress_level=1, icc_profile=photo.profile)
    return encoded.getvalue(), ".png"


def _strip_jpeg(content: bytes, orientation: int) -> bytes:
    kept, position = [JPEG_START], len(JPEG_START)
    if orientation != 1:
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        kept.append(_segment(APP1, exif.tobytes()))
    # Phones put a second picture or a video after the end marker.
    while (found := JPEG_MARKER.search(content, position)) and found[0] != JPEG_END:
        marker, start = found[0][1], found.end()
        position = start + int.from_bytes(content[start : start + 2])
        if marker == START_OF_SCAN:
            following = JPEG_MARKER.search(content, position)
            position = following.start() if following else len(content)
        body = content[start + 2 : position] if marker >= APP0 else b""
        if marker == APP0 and body.startswith(b"JFIF\0"):
            kept.insert(1, _segment(APP0, body[:12] + b"\0\0"))  # Without its thumbnail.
        elif marker < APP0 or (marker <= APP15 and body.startswith((b"ICC_PROFILE\0", b"Adobe"))):
            kept.append(content[found.start() : position])
    return b"".join([*kept, JPEG_END])


def _segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def _strip_png(content: bytes) -> bytes:
    kept, position, kind = [PNG_START], len(PNG_START), b""
    while kind != b"IEND" and position + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, position)
        if kind in PNG_PIXEL_CHUNKS:
            kept.append(content[position : position + length + 12])
        position += length + 12
    return b"".join(kept)
