import numpy as np
import pytest
from pycocotools import mask as rle

from tongueseg.data.dataset import read_mask

pytestmark = pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")
OUTLINE = [[20, 10, 60, 10, 60, 40, 20, 40]]


def coco(segmentation=OUTLINE, name="tongue", file="a.jpg"):
    return {
        "images": [{"id": 7, "file_name": file, "width": 96, "height": 64}],
        "categories": [{"id": 0, "name": "things"}, {"id": 1, "name": name}],
        "annotations": [{"image_id": "7", "category_id": 1, "segmentation": segmentation}],
    }


def yolo_line(points, number=0):
    return f"{number} " + " ".join(f"{x / 96:.6f} {y / 64:.6f}" for x, y in points) + "\r\n"


@pytest.mark.parametrize("seed", range(5))
def test_random_run_lengths_come_back_exactly(clinic, seed):
    tongue = np.random.default_rng(seed).random((64, 96)) < 0.3
    encoded = rle.encode(np.asfortranarray(tongue, np.uint8))
    clinic.photo()
    clinic.write("all.json", coco(encoded | {"counts": encoded["counts"].decode()}))
    assert np.array_equal(clinic.mask(), tongue * 255)


@pytest.mark.parametrize(
    ("photo", "file", "written"),
    [
        ("train/a.jpg", "train/_annotations.coco.json", "a.jpg"),
        ("val2017/a.jpg", "annotations/instances_val2017.json", "a.jpg"),
        ("JPEGImages/a.jpg", "annotations.json", "JPEGImages\\a.jpg"),
        ("some/where/a.jpg", "result.json", "/upload/a.jpg"),
    ],
)
def test_coco_layouts(clinic, photo, file, written):
    clinic.photo(photo)
    clinic.write(file, coco(file=written))
    assert np.array_equal(clinic.mask(), clinic.box())


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (coco([]), "a box but no outline"),
        (coco([[1, 2, 3, 4]]), "2 point"),
        (coco([[1, 2, 3]]), "damaged"),
        (coco({"size": [64, 96], "counts": [5, 5]}), "damaged"),
        (coco({"size": [9, 9], "counts": [81]}), "another size"),
        (coco(name="organ"), '"organ"'),
        (coco(file="b.jpg"), "b.jpg matches 0 photos"),
        (coco() | {"images": [{}]}, "not valid COCO"),
        (coco() | {"images": []}, "image ids"),
    ],
)
def test_bad_coco_is_refused(clinic, document, cause):
    clinic.photo()
    clinic.write("all.json", document)
    assert cause in clinic.refusal()


@pytest.mark.parametrize("seed", range(8))
def test_yolo_draws_what_labelme_draws(clinic, seed):
    points = np.random.default_rng(seed).integers(0, (96, 64), (6, 2)).tolist()
    clinic.labelled("labelme/a", shapes=[clinic.shape(points=points)])
    clinic.photo("yolo/images/train/a.jpg")
    clinic.write("yolo/labels/train/a.txt", yolo_line(points))
    labelme, yolo = clinic.mask("in/labelme"), clinic.mask("in/yolo")
    assert (labelme != yolo).sum() <= 0.02 * np.count_nonzero(labelme)


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("data.yaml", "names: [lip, tongue]"),
        ("data.yaml", "names:\n  0: lip\n  1: tongue"),
        ("labels/classes.txt", "lip\ntongue\n"),
    ],
)
def test_several_yolo_classes_need_names(clinic, file, names):
    clinic.photo("images/a.jpg")
    lip = yolo_line([(5, 50), (90, 50), (50, 60)])
    clinic.write("labels/a.txt", lip + yolo_line(clinic.BOX, 1))
    assert '"0", "1"' in clinic.refusal()
    clinic.write(file, names)
    assert np.array_equal(clinic.mask(), clinic.box())


@pytest.mark.parametrize(
    ("line", "cause"),
    [("0 .5 .5 .2 .2", "a box"), ("0 20 10 59 10 59 39", "in pixels"), ("0 0,2 0,1", "x y pairs")],
)
def test_bad_yolo_is_refused(clinic, line, cause):
    clinic.photo("images/a.jpg")
    clinic.write("labels/a.txt", line)
    assert cause in clinic.refusal()


def test_an_empty_yolo_file_is_no_tongue_and_a_note_is_no_label(clinic):
    clinic.photo("images/a.jpg")
    clinic.write("labels/a.txt", "")
    clinic.photo("b.jpg", seed=1)
    clinic.write("b.txt", "pale, thin coat")
    masks = {sample.source: sample.mask for sample in clinic.prepare().samples}
    assert masks["in/b.jpg"] is None
    assert not read_mask(masks["in/images/a.jpg"]).any()
