"""The compiled pipeline under KFP's local runner, with real S3 and MLflow servers."""

import json
from pathlib import Path

import pytest
from projects import TINY, run

from tongueseg.config import PromoteSettings, read_yaml
from tongueseg.errors import TonguesegError
from tongueseg.files import read_json
from tongueseg.pipeline.local import run_locally
from tongueseg.registry.store import CHAMPION, MODEL
from tongueseg.registry.tracking import KEY, numbers
from tongueseg.registry.versions import Registry
from tongueseg.stages import cluster
from tongueseg.stages.promote import promote

SHORT = {"split.folds": 0, "pretrain.schedule": "0 steps"}


def family(tracking, parent):
    query = f"tags.`{KEY}` LIKE '{parent.data.tags[KEY]}%'"
    return tracking.search_runs([parent.info.experiment_id], query)


def logged_outputs(kubeflow_run, task):
    return read_json(kubeflow_run.artifact(task, "executor_output.json"))["artifacts"]


@pytest.fixture
def without_champion(kubeflow_run, tracking):
    tracking.delete_registered_model_alias(MODEL, CHAMPION)
    yield
    tracking.set_registered_model_alias(MODEL, CHAMPION, "1")


def test_metrics_and_splits_match_dvc_repro(kubeflow_run, pushed):
    splits = kubeflow_run.artifact("split", "splits")
    assert splits.read_bytes() == (pushed / "outputs/splits.csv").read_bytes()
    ours = numbers(read_json(kubeflow_run.artifact("evaluate", "metrics")))
    assert ours == pytest.approx(numbers(read_json(pushed / "outputs/metrics.json")), abs=1e-6)
    assert ours["cv.iou"] > 0 and ours["holdout.iou"] > 0


def test_the_version_is_registered_with_its_data_and_promoted(kubeflow_run, pushed, tracking):
    version = Registry(tracking).require("1")
    assert version.aliases == ["challenger", "champion"]
    locked = read_yaml(pushed / "dvc.lock")["stages"]["prepare"]["outs"][0]["md5"]
    assert version.tags["dataset.dvc_hash"] == locked
    assert version.tags["dataset.revision"] == run("git", "rev-parse", "v1", cwd=pushed).strip()
    assert "is the champion" in kubeflow_run.artifact("promote", "verdict").read_text()


def test_one_parent_run_has_a_finished_child_with_curves_for_each_fold(kubeflow_run, tracking):
    runs = family(tracking, tracking.get_run(Registry(tracking).require("1").tags["run"]))
    assert [each.info.status for each in runs] == ["FINISHED"] * 4
    folds = {each.data.tags["fold"]: each for each in runs if "fold" in each.data.tags}
    assert folds.keys() == {"0", "1", "final"}
    for fold in folds.values():
        assert {"pretrain/loss", "finetune/loss"} <= fold.data.metrics.keys()


def test_kubeflow_gets_metrics_and_a_report_without_file_names(kubeflow_run, photos):
    (metrics,) = logged_outputs(kubeflow_run, "evaluate")["metrics"]["artifacts"]
    assert {"cv.iou", "holdout.iou"} <= metrics["metadata"].keys()
    (latency,) = logged_outputs(kubeflow_run, "export")["latency"]["artifacts"]
    assert latency["metadata"]["median_ms"] > 0
    report = kubeflow_run.artifact("export", "report").read_text("utf-8")
    assert "<html" in report
    assert not [path for path in photos.rglob("*.jpg") if path.name in report]


def test_credentials_are_in_no_log_parameter_or_tag(kubeflow_run, tracking, aws):
    version = Registry(tracking).require("1")
    runs = family(tracking, tracking.get_run(version.tags["run"]))
    outputs = [path.read_text() for path in kubeflow_run.artifacts("*", "executor_output.json")]
    everything = str([kubeflow_run.printed, outputs, version.tags, [each.data for each in runs]])
    assert aws["AWS_ACCESS_KEY_ID"] not in everything
    assert aws["AWS_SECRET_ACCESS_KEY"] not in everything


def test_the_model_can_be_promoted_from_an_empty_folder(without_champion, tracking):
    outcome = promote(PromoteSettings(min_iou=0, min_photos=2, max_latency_ms=100_000), "1")
    assert outcome.promoted and outcome.comparison.passed
    recorded = float(outcome.candidate.tags["holdout.iou"])
    assert outcome.comparison.figures["candidate"]["iou"] == pytest.approx(recorded, abs=0.005)
    assert not list(Path().iterdir())


def test_the_pipelines_promotion_is_refused_by_the_gate(without_champion, kubeflow_run, tracking):
    strict = json.dumps({"promote.min_iou": 1, "promote.min_photos": 2})
    plan, _ = cluster.make_plan(strict, "", "HEAD", "", on_cluster=False)
    dataset = kubeflow_run.artifact("prepare", "dataset")
    assert not cluster.promote(plan, "1", str(dataset), "verdict.md")
    assert "FAIL" in Path("verdict.md").read_text()
    assert Registry(tracking).find(CHAMPION) is None


def test_a_failed_training_closes_the_runs_as_failed(upload, tracking):
    changes = [f"--set={name}={value}" for name, value in (TINY | SHORT).items()]
    source = upload("failing")
    printed = run("tongueseg", "kubeflow", "run", "--data", source, *changes, fails=True)
    assert "pretrain.schedule may be 0 only" in printed
    experiment = tracking.get_experiment_by_name(MODEL).experiment_id
    (parent,) = tracking.search_runs([experiment], "params.`pretrain.schedule` = '0 steps'")
    assert [each.info.status for each in family(tracking, parent)] == ["FAILED"] * 2


def test_a_store_that_leaves_artifacts_on_the_pods_disk_is_refused(kubeflow_run, tracking):
    # The `tracking` fixture puts back the variable that the task sets.
    store = f"sqlite:///{Path('other.db').absolute()}"
    plan, _ = cluster.make_plan("{}", "", "HEAD", store, on_cluster=False)
    data = kubeflow_run.artifact("prepare", "dataset"), kubeflow_run.artifact("split", "splits")
    with pytest.raises(SystemExit, match="lost with the pod"):
        cluster.open_run(plan, *map(str, data), "a-run")


def test_a_path_that_the_local_runner_would_rewrite_is_refused(tmp_path):
    with pytest.raises(TonguesegError, match="rewrites `python3`"):
        run_locally(tmp_path / "pipeline.yaml", {}, tmp_path / "python3.11")
