import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from tongueseg.photos import PhotoError, find_photos, load_photo

pillow_heif.register_heif_opener()
SUFFIXES = ["jpg", "png", "tif", "webp", "heic"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_is_upright_in_the_loader_and_in_the_dataset(clinic, suffix, orientation):
    path = clinic.photo(f"a.{suffix}", orientation=orientation)
    with Image.open(path) as image:
        expected = ImageOps.exif_transpose(image)
    photo = load_photo(path)
    assert photo.size == expected.size
    assert np.abs(photo.pixels - np.asarray(expected, int)).max() <= 1
    assert np.array_equal(load_photo(clinic.prepare().samples[0].image).pixels, photo.pixels)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        *[(mode, "jpg") for mode in ("L", "CMYK")],
        *[(mode, "png") for mode in ("L", "LA", "P", "RGBA")],
        ("CMYK", "tif"),
        ("RGB", "bmp"),
    ],
)
def test_any_mode_becomes_rgb(clinic, mode, suffix):
    image = clinic.picture().convert(mode)
    pixels = load_photo(clinic.save(f"a.{suffix}", image)).pixels
    assert np.abs(pixels - np.asarray(image.convert("RGB"), int)).mean() < 4
    assert np.array_equal(load_photo(clinic.prepare().samples[0].image).pixels, pixels)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bits_are_scaled_not_clipped(clinic, suffix):
    grey = np.asarray(clinic.picture().convert("L"))
    path = clinic.save(f"a.{suffix}", grey.astype(np.uint16) * 257)
    assert np.array_equal(load_photo(path).pixels[..., 1], grey)


def test_clear_pixels_are_white():
    assert load_photo(Image.new("RGBA", (2, 2), (9, 9, 9, 0))).pixels.min() == 255


def test_every_kind_of_source_gives_the_same_and_is_left_alone(clinic):
    path = clinic.photo("a.png", orientation=6)
    expected = load_photo(path).pixels
    with Image.open(path) as image:
        for source in (str(path), path.read_bytes(), image, expected):
            assert np.array_equal(load_photo(source).pixels, expected)
        assert (image.size, image.getexif()[ExifTags.Base.Orientation]) == ((96, 64), 6)
    assert load_photo(expected).pixels is expected


@pytest.mark.parametrize(("at_least", "side"), [(100, 100), (101, 200), (400, 400), (900, 800)])
def test_reduced_decoding_keeps_the_size_and_the_colours(clinic, at_least, side):
    path = clinic.photo(size=(800, 400), orientation=6)
    photo = load_photo(path, at_least)
    assert (photo.size, photo.pixels.shape) == ((400, 800), (side, side // 2, 3))
    assert np.allclose(photo.pixels.mean((0, 1)), load_photo(path).pixels.mean((0, 1)), atol=1)


@pytest.mark.parametrize("size", [(801, 400), (802, 404), (800, 412)])
def test_reduced_decoding_never_pads_the_edge(clinic, size):
    height, width, _ = load_photo(clinic.photo(size=size), at_least=50).pixels.shape
    assert size[0] / width == size[1] / height == size[0] // width


@pytest.mark.parametrize("shape", [(4, 4), (3, 4, 4), (0, 4, 3)])
def test_refuses_an_array_of_the_wrong_shape(shape):
    with pytest.raises(PhotoError, match="height x width x 3"):
        load_photo(np.zeros(shape, np.uint8))


@pytest.mark.parametrize("suffix", [*SUFFIXES, "bmp"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.5, 0.9])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_refuses_a_file_that_is_cut_short(clinic, suffix, kept):
    path = clinic.photo(f"a.{suffix}", size=(192, 128))
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(PhotoError, match=rf"a\.{suffix}: .*damaged"):
        load_photo(path, at_least=20)


@pytest.mark.parametrize("side", [16_000, 60_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_refuses_too_many_pixels_from_the_header(side):
    saved = io.BytesIO()
    Image.new("L", (1, 1)).save(saved, "PNG")
    content = saved.getvalue()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    with pytest.raises(PhotoError, match="250 megapixels"):
        load_photo(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("progressive", [False, True])
def test_only_the_colour_profile_reaches_the_dataset(clinic, suffix, progressive):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "SECRET"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "SECRET"
    text = PngImagePlugin.PngInfo()
    text.add_text("patient", "SECRET")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    notes = {"comment": "SECRET", "xmp": b"SECRET", "pnginfo": text, "exif": exif.tobytes()}
    path = clinic.photo(f"a.{suffix}", icc_profile=profile, progressive=progressive, **notes)
    if suffix in ("jpg", "png"):
        path.write_bytes(path.read_bytes() + b"\xff\xd8SECRET video\xff\xd9")

    stored = clinic.prepare().samples[0].image
    assert b"SECRET" in path.read_bytes()
    assert b"SECRET" not in stored.read_bytes()
    assert load_photo(stored).profile == profile
    assert np.array_equal(load_photo(stored).pixels, load_photo(path).pixels)


def test_finds_photos_but_not_litter(clinic):
    for name in ("b/舌.JPG", "a.png", "._a.png", ".git/c.jpg", "__MACOSX/d.jpg", "e.txt"):
        clinic.write(name, "")
    Path("in/b/loop").symlink_to(Path("in").resolve())
    assert find_photos(Path("in")) == [Path("in/a.png"), Path("in/b/舌.JPG")]
