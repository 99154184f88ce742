import base64

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from tongueseg.data import text
from tongueseg.photos import load_photo

LOWER_HALF = [(0, 30), (95, 63)]


@pytest.mark.parametrize("seed", range(20))
def test_random_shapes_are_drawn_in_order_as_pillow_draws_them(clinic, seed):
    random = np.random.default_rng(seed)
    expected, shapes = Image.new("L", (96, 64)), []
    pen = ImageDraw.Draw(expected)
    values = {"Tongue": 255, "舌头": 255, "_background_": 0, "__ignore__": 128, "lip": 0}
    for label in random.choice(list(values), 4):
        points = random.uniform(-20, 110, (random.integers(3, 9), 2)).tolist()
        shapes.append(clinic.shape(label, points))
        pen.polygon([tuple(point) for point in points], fill=values[label], outline=values[label])
    shapes.append(clinic.shape("tongue-1", [(40, 30), (43, 34)], "circle"))
    pen.ellipse([35, 25, 45, 35], fill=255)
    clinic.photo()
    clinic.labelme(shapes=shapes, encoding=random.choice(["utf-8", "utf-8-sig", "utf-16", "gbk"]))
    assert np.array_equal(clinic.mask(), expected)


@pytest.mark.parametrize("kind", [None, "rotation", "oriented_rectangle", "quadrilateral"])
def test_four_corners_are_a_polygon(clinic, kind):
    clinic.labelled(shapes=[clinic.shape(kind=kind)])
    assert np.array_equal(clinic.mask(), clinic.box())


@pytest.mark.parametrize("label", [" TONGUE ", "tongue_2", "ｔｏｎｇｕｅ", "舌", "舌体1"])
def test_usual_names_need_no_setting(clinic, label):
    clinic.labelled(shapes=[clinic.shape(label)])
    assert np.array_equal(clinic.mask(), clinic.box())


@pytest.mark.parametrize("setting", ["淡红舌", "*舌", "*"])
def test_other_names_are_a_setting(clinic, setting):
    clinic.labelled(shapes=[clinic.shape("淡红舌")])
    assert '"淡红舌"' in clinic.refusal()
    assert np.array_equal(clinic.mask(tongue_labels=[setting]), clinic.box())


@pytest.mark.parametrize(("label", "bottom"), [("teeth", 29), ("coating", 39), ("face", 39)])
def test_only_what_can_be_in_front_covers_the_tongue(clinic, label, bottom):
    clinic.labelled(shapes=[clinic.shape(), clinic.shape(label, LOWER_HALF, "rectangle")])
    assert np.array_equal(clinic.mask(), clinic.box(bottom=bottom))


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ({"kind": "linestrip"}, "no area"),
        ({"kind": "point", "points": [(5, 5)]}, "no area"),
        ({"points": [(1, 1), (5, 5), (9, 9)]}, "no area"),
        ({"kind": "cuboid"}, "unknown type"),
        ({"kind": "mask"}, "base64"),
        ({"points": []}, "0 point"),
        ({"points": None}, "not x, y"),
        ({"points": [(1, 1), (5, float("nan")), (9, 2)]}, "not x, y"),
        ({"points": [(1, 1), (5,), (9, 2)]}, "not x, y"),
        ({"points": [(200, 1), (250, 5), (290, 70)]}, "outside the photo"),
        ({"label": "__ignore__"}, "no tongue label"),
    ],
)
def test_a_shape_that_gives_no_tongue_is_refused(clinic, shape, cause):
    clinic.labelled(shapes=[clinic.shape(**shape)])
    assert "in/a.json: " in (refusal := clinic.refusal())
    assert cause in refusal


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("tool", ["labelme 3.3", "x-anylabeling"])
def test_points_in_the_stored_frame_are_turned_with_the_photo(clinic, orientation, tool):
    clinic.photo(orientation=orientation)
    if tool == "x-anylabeling":
        clinic.labelme(shapes=[clinic.shape(difficult=False)], imageWidth=96, imageHeight=64)
    else:
        clinic.labelme(version="3.3.6")
    with Image.open(clinic.save("../mask.png", clinic.box(), orientation)) as stored:
        assert np.array_equal(clinic.mask(), ImageOps.exif_transpose(stored))


def test_points_are_upright_by_default(clinic):
    clinic.photo(orientation=3)
    clinic.labelme(imageWidth=96, imageHeight=64)
    assert np.array_equal(clinic.mask(), clinic.box())


@pytest.mark.parametrize("stale_tag", [None, 3, 6])
def test_embedded_pixels_win_and_are_already_upright(clinic, stale_tag):
    embedded = clinic.photo("../embedded.png", seed=1, orientation=stale_tag)
    clinic.photo()
    clinic.labelme(imageData=base64.b64encode(embedded.read_bytes()).decode())
    (sample,) = clinic.prepare().samples
    assert np.array_equal(load_photo(sample.image).pixels, clinic.picture(seed=1))
    assert np.array_equal(clinic.mask(), clinic.box())


@pytest.mark.parametrize(
    ("photo", "label", "written"),
    [
        ("new.jpg", "new.json", "old.jpg"),
        ("a.JPG", "a.json", "a.jpg"),
        ("a.png", "a.json", "/home/x/a.jpg"),
        ("a.jpg", "a.jpg.json", ""),
        ("a.jpg", "label of a.json", "a.jpg"),
        ("labels/a.jpg", "labels/a.json", "C:\\a.jpg"),
        ("images/p1/a.jpg", "json/p1/a.json", "a.jpg"),
    ],
)
def test_finds_the_photo(clinic, photo, label, written):
    clinic.photo(photo)
    clinic.labelme(label, imagePath=written)
    assert np.array_equal(clinic.mask(), clinic.box())


def test_never_borrows_another_folder_s_photo(clinic):
    clinic.labelme("monday/a.json")
    clinic.photo("tuesday/a.jpg")
    assert "monday/a.json: its photo a.jpg is not in the sources" in clinic.refusal()


def test_a_label_between_two_photos_is_refused(clinic):
    clinic.labelled("a")
    clinic.photo("b.jpg", seed=1)
    clinic.labelme("b.json", imagePath="a.jpg")
    assert "b.json: names in/a.jpg as its photo, but lies beside b.jpg" in clinic.refusal()


@pytest.mark.parametrize("content", ["", "[]", '{"shapes": 3}', '{"imagePath": "a.jpg"}', "\0\0"])
def test_other_json_beside_a_photo_is_refused(clinic, content):
    clinic.photo()
    clinic.write("a.json", content)
    assert "in/a.json: " in clinic.refusal()


@pytest.mark.parametrize("depth", [33, 200_000])
def test_nesting_is_limited(clinic, depth):
    clinic.write("a.json", "[" * depth + "]" * depth)
    assert "nested more than 32 deep" in clinic.refusal()


def test_size_is_limited(clinic):
    with clinic.path("a.json").open("wb") as file:
        file.truncate(text.MAX_TEXT_BYTES + 1)
    assert "larger than 128 MB" in clinic.refusal()
