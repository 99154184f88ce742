import csv

import numpy as np
import pytest
from PIL import Image, ImageCms
from projects import run

from tongueseg import Segmenter
from tongueseg.data.dataset import read_mask
from tongueseg.data.demo import draw_scene
from tongueseg.data.settings import DataSettings
from tongueseg.errors import TonguesegError
from tongueseg.inference.many import predict_files
from tongueseg.stages.prepare import prepare


def save(folder, *names, **options):
    for seed, name in enumerate(names, start=1):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(draw_scene(seed)[0]).save(folder / name, **options)
    return folder


def pngs(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*.png")}


def test_the_command_writes_masks_and_goes_on_past_a_bad_photo(tmp_path, model):
    photos = save(tmp_path / "in", "a.jpg", "a.png", "门诊/=舌 1.2.jpg")
    (photos / "broken.jpg").write_bytes(b"not a photo")
    out = tmp_path / "out"
    output = run(
        "tongueseg", "predict", ".", "--model", model, "--out", out, cwd=photos, fails=True
    )
    assert "broken.jpg" in output
    assert pngs(out) == {"a.jpg.png", "a.png.png", "门诊/=舌 1.2.png"}
    expected = Segmenter.load(model).predict(photos / "a.jpg")
    np.testing.assert_array_equal(Image.open(out / "a.jpg.png"), 255 * expected.mask)
    with (out / "predictions.csv").open(encoding="utf-8-sig") as file:
        rows = {row["photo"]: row for row in csv.DictReader(file)}
    assert (rows["a.jpg"]["area"], rows["a.jpg"]["top"]) == (
        str(expected.area),
        str(expected.box[1]),
    )
    confidences = [float(row["confidence"]) for row in rows.values() if not row["error"]]
    assert len(confidences) == 3 and confidences == sorted(confidences)


def test_the_same_name_in_two_folders_is_kept_apart(tmp_path, model):
    folders = [save(tmp_path / name, "a.jpg", f"{name}.jpg") for name in ("east", "west")]
    predict_files(model, [*folders, folders[0] / "a.jpg"], tmp_path / "out", ["masks"])
    assert pngs(tmp_path / "out") == {"east/a.png", "west/a.png", "east.png", "west.png"}


def test_photos_and_labels_are_never_overwritten(tmp_path, model):
    save(tmp_path, "photo.png", "b.jpg")
    (tmp_path / "labelme").mkdir()
    (tmp_path / "labelme/b.json").write_text("a morning's work")
    before = (tmp_path / "photo.png").read_bytes()
    for _ in range(2):  # the second time, earlier masks are not taken for photos
        rows = predict_files(model, [tmp_path], tmp_path, ["masks", "labelme"])
        assert [("is kept" in row["error"]) for row in rows] == [True, True]
    assert (tmp_path / "photo.png").read_bytes() == before
    assert (tmp_path / "labelme/b.json").read_text() == "a morning's work"


def test_earlier_predictions_are_replaced_unless_they_were_corrected(tmp_path, model):
    photos, out = save(tmp_path / "in", "a.jpg", "b.jpg"), tmp_path / "out"
    predict_files(model, [photos], out, ["masks"])
    earlier = (out / "a.png").read_bytes()
    Image.new("L", (4, 4)).save(out / "b.png")
    rows = predict_files(model, [save(photos, "b.jpg", "a.jpg")], out, ["masks"])
    assert {row["photo"].name: bool(row["error"]) for row in rows} == {
        "a.jpg": False,
        "b.jpg": True,
    }
    assert (out / "a.png").read_bytes() != earlier
    assert Image.open(out / "b.png").size == (4, 4)


def test_a_cutout_keeps_the_tongues_colours_and_nothing_else(tmp_path, model):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo = save(tmp_path / "in", "a.jpg", icc_profile=profile) / "a.jpg"
    predict_files(model, [photo], tmp_path / "out", ["cutouts", "overlays"])
    cutout, mask = (
        Image.open(tmp_path / "out/cutouts/a.png"),
        Segmenter.load(model).predict(photo).mask,
    )
    assert cutout.info["icc_profile"] == profile
    np.testing.assert_array_equal(
        np.asarray(cutout)[mask], np.asarray(Image.open(photo).convert("RGBA"))[mask]
    )
    assert not np.asarray(cutout)[~mask].any()
    assert Image.open(tmp_path / "out/overlays/a.jpg").size == cutout.size


def test_labelme_output_reads_back_as_the_mask(tmp_path, model):
    photos = save(tmp_path / "in", "a.jpg", "a.png", *(f"舌/{n}.jpg" for n in range(8)))
    predict_files(model, [photos], tmp_path / "out", ["masks", "labelme"])
    data = DataSettings(sources=[str(tmp_path / "out/labelme")])
    samples, segmenter = prepare(data, tmp_path / "dataset").labelled, Segmenter.load(model)
    assert len(samples) == 10
    for sample in samples:
        label, mask = read_mask(sample.mask) > 0, segmenter.predict(sample.image).mask
        assert (label & mask).sum() >= 0.99 * (label | mask).sum()


def test_missing_photos_are_refused(tmp_path, model):
    for given, message in ((tmp_path / "nowhere", "does not exist"), (tmp_path, "No photos")):
        with pytest.raises(TonguesegError, match=message):
            predict_files(model, [given], tmp_path / "out", ["masks"])
