import numpy as np
import pytest
from PIL import Image, ImageFilter

from tongueseg.data.dataset import read_mask

VOC_PALETTE = [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0] + [224, 224, 192] * 252


def indexed(values, palette=VOC_PALETTE):
    image = Image.fromarray(values.astype(np.uint8))
    image.putpalette(palette)
    return image


def coloured(tongue, colour):
    return (tongue[..., None] * colour).astype(np.uint8)


ENCODINGS = {
    "one.png": lambda tongue: tongue.astype(np.uint8),
    "grey 38.png": lambda tongue: tongue.astype(np.uint8) * 38,
    "one bit.tif": lambda tongue: tongue,
    "16-bit.png": lambda tongue: tongue.astype(np.uint16) * 65535,
    "16-bit one.png": lambda tongue: tongue.astype(np.uint16),
    "float.tif": lambda tongue: tongue.astype(np.float32),
    "ones.png": lambda tongue: coloured(tongue, (1, 1, 1)),
    "red one.png": lambda tongue: coloured(tongue, (1, 0, 0)),
    "maroon.png": lambda tongue: coloured(tongue, (128, 0, 0)),
    "white on clear.png": lambda tongue: coloured(tongue, (255, 255, 255, 255)),
    "black on clear.png": lambda tongue: coloured(tongue, (0, 0, 0, 255)),
    "palette.png": indexed,
    "palette 255.png": lambda tongue: indexed(tongue * 255),
    "white first.png": lambda tongue: indexed(~tongue, [255, 255, 255, 0, 0, 0]),
    "red first.png": lambda tongue: indexed(~tongue, [200, 0, 0, 0, 0, 0]),
    "grey.gif": lambda tongue: tongue.astype(np.uint8) * 255,
    "lossy.jpg": lambda tongue: tongue.astype(np.uint8) * 255,
    "lossy maroon.jpg": lambda tongue: coloured(tongue, (128, 0, 0)),
    "blurred.png": lambda t: Image.fromarray(t).convert("L").filter(ImageFilter.BoxBlur(0.4)),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("seed", range(2))
def test_every_encoding_gives_the_same_mask(clinic, encoding, seed):
    expected = clinic.box(*np.random.default_rng(seed).integers((0, 2, 50, 35), (30, 20, 90, 60)))
    clinic.photo("images/a.jpg")
    clinic.save(f"masks/a.{encoding.split('.')[1]}", ENCODINGS[encoding](expected > 0), quality=90)
    assert np.array_equal(clinic.mask(), expected)


@pytest.mark.parametrize(
    ("photo", "mask"),
    [
        ("JPEGImages/a.jpg", "SegmentationClass/a.png"),
        ("Raw/A.JPG", "Mask/a.png"),
        ("images/a.png", "annots/a_mask.png"),
        ("images/train/a.jpg", "labels/train/a.png"),
        ("train_images/a.jpg", "train_masks/a.jpg.png"),
        ("tongues/a.jpg", "Ground Truth/a.png"),
        ("原图/舌.jpg", "标签/舌.png"),
        ("a.jpg", "a_mask.png"),
        ("a.jpg", "masks/a.png"),
        ("tongue_seg/a.jpg", "tongue_seg/a-mask.png"),
        ("tongue_seg/a.jpg", "tongue_seg/masks/a.png"),
    ],
)
def test_layouts(clinic, photo, mask):
    clinic.photo(photo)
    clinic.save(mask, clinic.box())
    assert np.array_equal(clinic.mask(), clinic.box())


def test_photos_and_masks_may_be_two_sources(clinic):
    clinic.photo("images/a.jpg")
    clinic.save("masks/a.png", clinic.box())
    assert np.array_equal(clinic.mask("in/images", "in/masks"), clinic.box())


def test_photos_with_the_outline_drawn_in_are_left_out(clinic):
    clinic.photo("dataset/1.bmp")
    clinic.photo("groundtruth/images/1.bmp", seed=1)
    clinic.save("groundtruth/mask/1.bmp", clinic.box())
    assert [sample.source for sample in clinic.prepare().samples] == ["in/dataset/1.bmp"]


def test_the_same_name_in_two_sites_is_kept_apart(clinic):
    for site in (1, 2):
        clinic.photo(f"site{site}/images/a.jpg", seed=site)
        clinic.save(f"site{site}/masks/a.png", clinic.box(left=site))
    for sample in clinic.prepare().samples:
        assert np.array_equal(read_mask(sample.mask), clinic.box(left=int(sample.source[7])))
    clinic.path("site1/images/a.jpg").unlink()
    assert "site1/masks/a.png: is a mask with no photo" in clinic.refusal()


@pytest.mark.parametrize(("tongue", "ignored"), [(1, 255), (255, 128)])
def test_ignored_pixels(clinic, tongue, ignored):
    expected = clinic.box()
    expected[40:45] = 128
    clinic.photo("images/a.jpg")
    values = np.select([expected == 255, expected == 128], [tongue, ignored]).astype(np.uint8)
    clinic.save("masks/a.png", indexed(values) if tongue == 1 else values)
    assert np.array_equal(clinic.mask(), expected)


@pytest.mark.parametrize(("tongue", "other"), [(2, 1), (76, 255), (255, 38)])
def test_several_classes_need_the_tongue_s_value(clinic, tongue, other):
    values = clinic.box() // 255 * tongue
    values[45:60, 10:80] = other
    clinic.photo("images/a.jpg")
    clinic.save("masks/a.png", values)
    assert "tongue_labels" in clinic.refusal()
    assert np.array_equal(clinic.mask(tongue_labels=[tongue]) == 255, clinic.box() > 0)


def test_an_exported_folder_has_its_own_numbering(clinic):
    values = clinic.box() // 255 * 2
    values[45:60], values[20:25, 30:40] = 1, 3
    clinic.photo("a_json/img.png")
    clinic.save("a_json/label.png", indexed(values))
    clinic.write("a_json/label_names.txt", "_background_\r\nlip\r\n舌头\r\n舌苔\r\n", "gbk")
    assert np.array_equal(clinic.mask(), clinic.box())
    clinic.labelled(shapes=[clinic.shape(points=[(5, 5), (59, 39)], kind="rectangle")])
    assert np.array_equal(clinic.mask(), clinic.box(5, 5))


def test_a_mask_in_the_stored_frame_is_turned(clinic):
    clinic.photo("images/a.jpg", orientation=6)
    clinic.save("masks/a.png", clinic.box())
    assert np.array_equal(clinic.mask(), np.rot90(clinic.box(), -1))


def test_a_photo_among_the_masks_is_refused(clinic):
    clinic.photo("images/a.jpg")
    clinic.photo("masks/a.jpg")
    assert "masks/a.jpg: is not a mask" in clinic.refusal()


def test_a_mask_is_never_taken_as_an_unlabelled_photo(clinic):
    clinic.photo("images/a.jpg")
    clinic.save("answers/a.png", clinic.box())
    assert "answers/a.png: looks like a mask" in clinic.refusal()


def test_a_photo_that_waits_in_a_labels_folder_is_unlabelled(clinic):
    clinic.labelled("labels/a")
    clinic.photo("labels/b.jpg", seed=1)
    dataset = clinic.prepare()
    assert (len(dataset.samples), len(dataset.labelled)) == (2, 1)
