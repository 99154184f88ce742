import shutil

import pytest
from PIL import Image
from projects import build, change, make_project

from tongueseg import Segmenter
from tongueseg.data.dataset import Dataset
from tongueseg.data.splits import Splits
from tongueseg.errors import TonguesegError
from tongueseg.evaluation.results import Results
from tongueseg.files import read_json
from tongueseg.photos import find_photos
from tongueseg.stages.evaluate import Judge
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


@pytest.mark.parametrize(("changes", "kept"), [([-4e-4, -6e-4], False), ([-0.01, 0.009], True)])
def test_a_sure_loss_drops_fine_tuning_however_small_and_noise_does_not(built, changes, kept):
    outputs = built / "outputs"
    judge = Judge(Dataset.load(outputs / "dataset"), Splits.load(outputs / "splits.csv"))
    before = Results.load(outputs / "evaluation").photos.dropna(subset="iou")[:8].assign(fold="0")
    scores = {"pretrain": before, "finetune": before.assign(iou=before["iou"] + changes * 4)}
    decision = judge.decide(
        {stage: {"final": outputs / stage / "final"} for stage in scores}, scores
    )
    assert decision["change"]["mean"] == pytest.approx(-5e-4) and decision["kept"] == kept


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
