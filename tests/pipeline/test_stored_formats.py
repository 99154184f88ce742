"""What a release stored opens in every later one. The samples in tests/stored are never remade."""

import json
import shutil
from pathlib import Path

import onnx
import pytest
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from tongueseg import Segmenter
from tongueseg.errors import TonguesegError
from tongueseg.evaluation.results import Results
from tongueseg.networks.whole_photo import WholePhoto
from tongueseg.stages.evaluate import open_trained
from tongueseg.training.checkpoints import Checkpoint
from tongueseg.training.onnx_file import from_onnx
from tongueseg.training.optimizers import build_optimizers
from tongueseg.training.settings import TrainingSettings
from tongueseg.training.trained import Trained, load_weights, network_settings

STORED = Path(__file__).parents[1] / "stored"
NEWER = "format version 99"


def restore(path):
    network, _ = load_weights(STORED / "trained")
    modules = nn.ModuleDict({"network": network, "objective": nn.Module()})
    optimizers = build_optimizers(network, TrainingSettings(), bfloat16=False)
    return Checkpoint(path, "c76d46b0130983f2", modules, optimizers).restore()


def test_models_give_the_mask_that_they_gave_when_stored():
    exported = Segmenter.load(STORED / "model.onnx")
    settings = network_settings(exported.card)
    to_train_on = from_onnx((STORED / "model.onnx").read_bytes(), exported.card, settings)
    restored = Segmenter(WholePhoto(to_train_on, settings).run, exported.card)
    for segmenter in (exported, restored, open_trained(STORED / "trained")):
        prediction = segmenter.predict(STORED / "photo.png")
        assert prediction.area == pytest.approx(920, abs=3)
        assert prediction.box == pytest.approx((31, 31, 70, 63), abs=1)
    assert exported.card.demo and len(exported.card.trained_on["fingerprints"]) == 11


def test_records_and_checkpoints_open():
    assert restore(STORED / "checkpoint.safetensors") == 3
    assert Trained.load(STORED / "trained").history[-1]["step"] == 200
    assert len(Results.load(STORED / "evaluation").photos) == 5


def test_a_newer_onnx_file_is_refused(tmp_path):
    model = onnx.load(STORED / "model.onnx")
    onnx.helper.set_model_props(model, {"tongueseg": json.dumps({"format": 99})})
    onnx.save(model, tmp_path / "new.onnx")
    with pytest.raises(TonguesegError, match=rf"new\.onnx has {NEWER}"):
        Segmenter.load(tmp_path / "new.onnx")


def test_a_newer_checkpoint_is_refused(tmp_path):
    with safe_open(STORED / "checkpoint.safetensors", "pt") as file:
        notes = file.metadata() | {"format": "99"}
    save_file(load_file(STORED / "checkpoint.safetensors"), tmp_path / "new", notes)
    with pytest.raises(TonguesegError, match=NEWER):
        restore(tmp_path / "new")


@pytest.mark.parametrize(
    ("kind", "file"), [(Trained, "trained/record.json"), (Results, "evaluation/summary.json")]
)
def test_newer_records_are_refused(tmp_path, kind, file):
    path = shutil.copytree(STORED, tmp_path / "stored") / file
    path.write_text(json.dumps({"format": 99}))
    with pytest.raises(TonguesegError, match=NEWER):
        kind.load(path.parent)
