import io
import json
import sys

import cv2
import numpy as np
import pytest
from PIL import Image
from projects import run

from tongueseg import Segmenter
from tongueseg.card import ModelCard
from tongueseg.data.demo import draw_scene
from tongueseg.errors import TonguesegError
from tongueseg.files import read_json


def test_every_form_of_a_photo_gives_the_same_mask(model, clinic):
    segmenter, path = Segmenter.load(model), clinic / "scene-0001.jpg"
    mask, image = segmenter.predict(path).mask, Image.open(path)
    assert mask.dtype == bool and mask.shape == image.size[::-1] and mask.any()
    reversed_view = np.asarray(image)[..., ::-1].copy()[..., ::-1]
    for form in (str(path), path.read_bytes(), image, np.asarray(image), reversed_view):
        np.testing.assert_array_equal(segmenter.predict(form).mask, mask)


def test_a_large_sideways_jpeg_gives_an_upright_full_size_mask(model):
    segmenter, upright = Segmenter.load(model), cv2.resize(draw_scene(1)[0], (2400, 3200))
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(file, "JPEG", exif=exif, quality=95)
    mask, expected = (segmenter.predict(each).mask for each in (file.getvalue(), upright))
    assert (mask & expected).sum() > 0.98 * (mask | expected).sum()


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (205, 150, 125), (40, 90, 200)])
def test_a_bare_wall_has_no_tongue(model, colour):
    assert not Segmenter.load(model).predict(np.full((300, 400, 3), colour, np.uint8)).found


def test_one_tongue_is_kept_with_its_holes_filled():
    logits = np.full((40, 40), -9, np.float32)
    logits[10:36, 10:36], logits[20:24, 20:24], logits[1:4, 1:4] = 9, -9, 9
    card = ModelCard({"size": 40, "crop": True}, False, {})
    segmenter = Segmenter(lambda _: (logits, np.array([50, 10, 90, 50])), card)
    prediction = segmenter.predict(np.zeros((60, 100, 3), np.uint8))
    assert (prediction.box, prediction.area) == ((60, 20, 86, 46), 26 * 26)

    logits[14:] = -9  # too little of a close-up to be a tongue
    prediction = segmenter.predict(np.zeros((60, 100, 3), np.uint8))
    assert (prediction.found, prediction.box) == (False, None)


@pytest.mark.parametrize("content", [b"", b"not a model", None])
def test_what_is_not_a_model_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "m.onnx").write_bytes(content)
    with pytest.raises(TonguesegError, match=r"m\.onnx"):
        Segmenter.load(tmp_path / "m.onnx")


def test_predicting_loads_no_heavy_library(model, clinic):
    program = (
        "import sys; from tongueseg import Segmenter; import tongueseg.cli.main;"
        "import tongueseg.inference.many; Segmenter.load(sys.argv[1]).predict(sys.argv[2]);"
        "print({'torch', 'mlflow', 'pandas', 'kfp', 'boto3'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", program, model, clinic / "scene-0001.jpg") == "set()\n"


def test_score_agrees_with_the_report(built, model, clinic):
    figures = json.loads(run("tongueseg", "score", clinic, "--model", model, "--json", "--unseen"))
    reported = read_json(built / "outputs/metrics.json")["holdout"]
    assert reported["iou"] > 0.8
    assert {name: figures[name] for name in reported} == pytest.approx(reported, abs=1e-3)
    assert "--unseen leaves them out" in run("tongueseg", "score", clinic, "--model", model)
