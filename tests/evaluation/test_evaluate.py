import shutil

import pytest
from PIL import Image
from projects import build, change, make_project

from tongueseg import Segmenter
from tongueseg.errors import TonguesegError
from tongueseg.evaluation.results import Results
from tongueseg.files import read_json
from tongueseg.photos import find_photos
from tongueseg.training.trained import WEIGHTS, load_weights

UP_TO_EVALUATE = ["prepare", "split", "pretrain", "finetune", "evaluate"]
RUINOUS = {"finetune.learning_rate": 5, "finetune.schedule": "3 steps"}


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setattr("tongueseg.stages.fan_out.available_cores", lambda: 1)


@pytest.mark.parametrize(("folds", "basis"), [(2, "out-of-fold photos"), (0, "training photos")])
def test_fine_tuning_that_makes_the_model_worse_is_dropped(tmp_path, clinic, folds, basis):
    changes = RUINOUS | {"split.folds": folds, "pretrain.schedule": "50 steps"}
    outputs = build(make_project(tmp_path, changes, [clinic]), UP_TO_EVALUATE) / "outputs"
    metrics, summary = (
        read_json(outputs / "metrics.json"),
        Results.load(outputs / "evaluation").summary,
    )
    assert (metrics["finetuning"]["kept"], summary["finetuning"]["basis"]) == (False, basis)
    assert metrics["holdout"]["iou"] == metrics["finetuning"]["before"]["holdout"]
    exported, pretrained = (outputs / part / WEIGHTS for part in ("evaluation", "pretrain/final"))
    assert exported.read_bytes() == pretrained.read_bytes()


def test_photos_that_the_starting_model_saw_are_not_scored(tmp_path, clinic, built, model):
    # Saved anew, so that only their looks give them away.
    source = shutil.copytree(clinic, tmp_path / "photos")
    for photo in find_photos(source):
        Image.open(photo).save(photo, quality=70)
    changes = {"training.start_from": str(model), "pretrain.schedule": "0 steps"}
    changes |= {"finetune.schedule": "0 steps"}
    project = build(make_project(tmp_path / "project", changes, [source]), UP_TO_EVALUATE)
    results, earlier = (Results.load(each / "outputs/evaluation") for each in (project, built))
    assert len(results.photos) == len(earlier.photos)
    assert results.summary["seen_before"] == 48 - len(earlier.photos)
    assert results.photos["iou"].mean() == pytest.approx(earlier.photos["iou"].mean(), abs=0.03)
    inherited = load_weights(project / "outputs/evaluation")[1].trained_on["fingerprints"]
    assert set(inherited) > set(Segmenter.load(model).card.trained_on["fingerprints"])

    change(project, {"network.name": "tife"})
    with pytest.raises(TonguesegError, match="earlier model's network"):
        build(project, ["pretrain"])
