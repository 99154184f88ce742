"""Promotion and serving, against a real MLflow server."""

import base64
import getpass
import io
import json
import shutil
import sys
import urllib.error
import urllib.request
from contextlib import chdir

import numpy as np
import pytest
from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts
from PIL import Image
from projects import build, change, environment, make_project, run
from servers import free_port, mlflow_server, serving

from tongueseg import Segmenter
from tongueseg.config import PromoteSettings
from tongueseg.data.demo import write_demo
from tongueseg.errors import TonguesegError
from tongueseg.registry.versions import Registry
from tongueseg.stages.promote import promote

RULES = PromoteSettings(min_iou=0.1, max_latency_ms=5000, min_photos=5)
QUICK = {"split.folds": 0, "finetune.schedule": "0 steps"}
FROM_TRAINING = ["pretrain", "finetune", "evaluate", "export", "register"]


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with (
        mlflow_server(tmp_path_factory.mktemp("mlflow")) as url,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("MLFLOW_TRACKING_URI", url)
        yield Registry(MlflowClient(url))


@pytest.fixture(scope="module")
def trained(registry, tmp_path_factory, clinic):
    """Version 1 is poor and version 2 is good."""
    folder = tmp_path_factory.mktemp("promotion")
    changes = QUICK | {"network.name": "compact", "pretrain.schedule": "50 steps"}
    build(make_project(folder, changes, [shutil.copytree(clinic, folder / "photos")]))
    longer = {"network.name": "cascade", "pretrain.schedule": "200 steps"}
    change(folder, longer | {f"promote.{k}": v for k, v in RULES})
    return build(folder, FROM_TRAINING)


@pytest.fixture
def project(trained, registry, monkeypatch):
    """With no champion."""
    monkeypatch.chdir(trained)
    registry.client.delete_registered_model_alias("tongue-segmenter", "champion")
    registry.client.delete_registered_model_tag("tongue-segmenter", "former_champions")
    return trained


def champion(registry):
    return version.number if (version := registry.find("champion")) else None


def failures(outcome):
    return " ".join(check.text for check in outcome.comparison.checks if not check.passed)


def test_first_promotion_a_better_model_a_worse_one_and_rollback(project, registry):
    assert "Nothing was changed" in run("tongueseg", "promote", "1", "--dry-run")
    assert champion(registry) is None
    assert promote(RULES, "1").promoted
    assert "Version 2 is now the champion" in run("tongueseg", "promote", "2")
    tags = registry.require("2").tags
    assert (tags["promoted.by"], tags["promoted.forced"]) == (getpass.getuser(), "false")
    assert "champion's by +0." in tags["promoted.why"] and tags["promoted.at"]

    assert "FAIL  IoU differs from the champion's" in run("tongueseg", "promote", "1", fails=True)
    assert not promote(RULES, "2").promoted
    listed = json.loads(run("tongueseg", "models", "--json"))
    assert [row["version"] for row in listed if "champion" in row["aliases"]] == ["2"]

    run("tongueseg", "rollback", "--reason", "太慢")
    assert (champion(registry), registry.require("2").tags["rolled_back.why"]) == ("1", "太慢")
    with pytest.raises(TonguesegError, match="no champion before"):
        registry.rollback("again")


@pytest.mark.parametrize(
    ("rule", "value"), [("min_iou", 0.999), ("max_latency_ms", 0.001), ("min_photos", 99)]
)
def test_each_rule_refuses(project, registry, rule, value):
    outcome = promote(RULES.model_copy(update={rule: value}), "2")
    assert f"promote.{rule}" in failures(outcome)
    assert champion(registry) is None


def test_forcing_needs_a_reason_and_is_recorded(project, registry):
    promote(RULES, "2")
    with pytest.raises(TonguesegError, match="--reason"):
        promote(RULES, "1", force=True)
    assert promote(RULES, "1", "smaller", force=True).promoted
    tags = registry.require("champion").tags
    assert (tags["promoted.why"], tags["promoted.forced"]) == ("smaller", "true")


def test_the_same_model_registers_once(project, registry):
    before = len(registry.versions())
    build(project, ["export", "register"])
    assert len(registry.versions()) == before
    assert registry.require("challenger").number == "2"


def test_a_grown_dataset_and_a_champion_that_trained_on_the_new_holdout(
    project, registry, tmp_path
):
    promote(RULES, "1")
    write_demo(tmp_path / "photos", 72)
    grown = build(make_project(tmp_path / "grown", QUICK, [tmp_path / "photos"]))
    with chdir(grown):
        outcome = promote(RULES)
    assert outcome.promoted
    held_out = json.loads((grown / "outputs/metrics.json").read_text())["holdout"]["photos"]
    assert outcome.comparison.figures["champion"]["photos"] == held_out

    # A larger hold-out takes in photos that the champion trained on.
    change(grown, {"split.holdout": 0.6})
    with chdir(build(grown, ["split", *FROM_TRAINING])):
        outcome = promote(RULES, dry_run=True)
        assert outcome.comparison.figures["candidate"]["photos"] == held_out
        too_few = promote(RULES.model_copy(update={"min_photos": held_out + 1}))
    assert "new to the candidate and the champion" in failures(too_few)


def test_a_demo_model_is_refused_even_by_force(project, registry, tmp_path):
    build(make_project(tmp_path, QUICK | {"demo.max_steps": 2}))
    with pytest.raises(TonguesegError, match="demo model"):
        promote(RULES, reason="please", force=True)
    assert "(demo)" in run("tongueseg", "models")


def test_the_served_model_stands_alone_and_gives_the_same_mask(project, clinic, tmp_path):
    folder = download_artifacts("models:/tongue-segmenter/2", dst_path=str(tmp_path / "model"))
    requirements = (tmp_path / "model/requirements.txt").read_text()
    assert "onnxruntime==" in requirements and "torch" not in requirements
    assert not list((tmp_path / "model").rglob("*.pkl"))
    (tmp_path / "torch.py").write_text("raise ImportError")
    port, photo = free_port(), clinic / "scene-0001.jpg"
    command = [sys.executable, "-m", "mlflow", "models", "serve", "-m", folder, "--port", port]
    url, variables = f"http://127.0.0.1:{port}", environment({"PYTHONPATH": str(tmp_path)})

    def ask(content):
        body = json.dumps(
            {"dataframe_records": [{"photo": base64.b64encode(content).decode()}]}
        ).encode()
        request = urllib.request.Request(
            f"{url}/invocations", body, {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request, timeout=60) as answer:
            return json.load(answer)["predictions"][0]

    with serving([*command, "--env-manager", "local"], f"{url}/ping", tmp_path / "log", variables):
        answer = ask(photo.read_bytes())
        for not_a_photo in (b"not a photo", bytes(photo)):
            with pytest.raises(urllib.error.HTTPError, match="400"):
                ask(not_a_photo)
    expected = Segmenter.load("models:/tongue-segmenter/2").predict(photo).mask
    assert answer["found"]
    np.testing.assert_array_equal(
        Image.open(io.BytesIO(base64.b64decode(answer["mask"]))), 255 * expected
    )
