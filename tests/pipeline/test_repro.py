"""`dvc repro` as a user gets it: from a built wheel, without git, in a folder with a hard name."""

import json
import re
import shutil
import sys
import sysconfig

import pytest
from mlflow import MlflowClient
from projects import TINY, change, rerun_stages, run

from tongueseg.config import read_yaml
from tongueseg.files import read_json
from tongueseg.fingerprints import STAGES
from tongueseg.project import shipped
from tongueseg.tables import read_csv

NAME = "张三<img src=x>"
WATCH_NETWORK = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if host not in ("127.0.0.1", "localhost", "::1", "/", None):
            print("Traceback: tried to reach", host, flush=True)
            raise OSError("only loopback is allowed")

sys.addaudithook(watch)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Variables under which the wheel is the only tongueseg, and git is not installed."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=shipped(""))
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "site", "zip")
    (folder / "site/sitecustomize.py").write_text(WATCH_NETWORK)
    variables = {"PYTHONPATH": str(folder / "site"), "PATH": sysconfig.get_path("scripts")}
    where = run(sys.executable, "-c", "import tongueseg; print(tongueseg.__path__)", env=variables)
    assert where.strip() == str([str(folder / "site/tongueseg")])
    return variables


@pytest.fixture(scope="module")
def project(tmp_path_factory, installed, clinic):
    folder = tmp_path_factory.mktemp("repro") / "舌诊 100%20 project"
    for path in shutil.copytree(clinic, folder / "photos").iterdir():
        path.rename(path.with_name(NAME + path.name))
    options = [part for name, value in TINY.items() for part in ("--set", f"{name}={value}")]
    run("tongueseg", "init", folder, "--data", folder / "photos", *options, env=installed)
    assert rerun_stages(run("dvc", "repro", cwd=folder, env=installed)) == list(STAGES)
    return folder


@pytest.fixture
def client(project):
    return MlflowClient(f"sqlite:///{project / 'mlflow.db'}".replace("%", "%25"))


def test_the_outputs_and_dvcs_views_of_them(project, installed):
    metrics = read_json(project / "outputs/metrics.json")
    assert 0.8 < metrics["cv"]["iou"] < 1 and 0.8 < metrics["holdout"]["iou"] < 1
    assert metrics["cv"]["photos"] + metrics["holdout"]["photos"] == 48 and not metrics["demo"]
    assert "cv.iou" in run("dvc", "metrics", "show", cwd=project, env=installed)
    plots = json.loads(run("dvc", "plots", "show", "--json", cwd=project, env=installed))
    assert set(plots["data"]) == {"Learning curves", "IoU by tongue size"} and "errors" not in plots


def test_the_registry_has_the_whole_record(project, client):
    version = client.get_model_version_by_alias("tongue-segmenter", "challenger")
    dataset = read_yaml(project / "dvc.lock")["stages"]["prepare"]["outs"][0]["md5"]
    iou = read_json(project / "outputs/metrics.json")["cv"]["iou"]
    assert (version.tags["dataset.dvc_hash"], float(version.tags["cv.iou"])) == (dataset, iou)
    assert float(version.tags["latency.median_ms"]) > 0 and version.tags["code.version"]
    parent = client.get_run(version.run_id)
    assert (parent.data.metrics["cv.iou"], parent.data.params["network.size"]) == (iou, "64")
    runs = client.search_runs([parent.info.experiment_id])
    children = [each for each in runs if each.data.tags.get("mlflow.parentRunId") == version.run_id]
    assert {each.info.run_name for each in children} == {"fold-0", "fold-1", "final"}
    assert len(runs) == 4 and {each.info.status for each in runs} == {"FINISHED"}
    for child in children:
        curve = client.get_metric_history(child.info.run_id, "pretrain/loss")
        assert sorted(point.step for point in curve) == list(range(4, 101, 4))


def test_names_stay_text_in_the_report_and_never_reach_mlflow(project):
    report = (project / "outputs/report.html").read_text("utf-8")
    assert "张三&lt;img src=x&gt;" in report and NAME not in report
    assert "http" not in re.sub(r"base64,[A-Za-z0-9+/=]+", "", report)
    stored = [path for path in (project / "mlruns").rglob("*") if path.is_file()]
    assert "report.html" in {path.name for path in stored}
    assert not [p for p in (*stored, project / "mlflow.db") if "张三".encode() in p.read_bytes()]


def test_only_the_affected_stages_run_again_even_after_a_move(project, installed, tmp_path):
    def repro(**options):
        return run("dvc", "repro", cwd=moved, env=installed, **options)

    assert rerun_stages(run("dvc", "repro", cwd=project, env=installed)) == []
    moved = shutil.copytree(project, tmp_path / "moved")
    hidden = (project / "mlruns").rename(project / "hidden")
    try:
        change(moved, {"finetune.learning_rat": 1})
        assert "did you mean learning_rate" in repro(fails=True)
        shutil.copy(project / "params.yaml", moved)
        change(moved, {"finetune.learning_rate": 0.001, "promote.min_iou": 0.5})
        # The copied photos are read again, and give the same dataset.
        assert rerun_stages(repro()) == ["prepare", "finetune", "evaluate", "export", "register"]
        for number in (1, 2):
            uri = f"models:/tongue-segmenter/{number}"
            run("tongueseg", "predict", "photos", "--model", uri, "--out", number, cwd=moved)
    finally:
        hidden.rename(project / "mlruns")

    next(moved.glob("photos/*.json")).unlink()
    assert "split" in rerun_stages(run("dvc", "repro", "split", cwd=moved, env=installed))


def test_a_study_runs_and_resumes(project, installed, client):
    (project / "mine.yaml").write_text(
        "seeds: 2\nsettings: {pretrain.schedule: 30 steps, network.name: compact}\n"
        "variants:\n  default:\n  =ruined: {finetune.learning_rate: 5}\n"
    )
    assert "F(1,2)=" in run("tongueseg", "study", "mine.yaml", cwd=project, env=installed)
    default, ruined = read_csv(project / "studies/mine/summary.csv")
    assert ruined["variant"] == "=ruined" and float(default["change"]) == 0
    assert (
        float(ruined["change_low"]) <= float(ruined["change"]) <= float(ruined["change_high"]) < 0
    )
    assert (project / "studies/mine/accuracy-against-size.png").exists()
    weights = {path: path.stat().st_mtime_ns for path in project.glob("studies/**/*.safetensors")}
    assert len(weights) == 2 + 4  # the variants share their pretraining

    run("tongueseg", "study", "mine.yaml", cwd=project, env=installed)
    assert {path: path.stat().st_mtime_ns for path in weights} == weights
    experiment = client.get_experiment_by_name("study mine").experiment_id
    assert len(client.search_runs([experiment], "metrics.`cv.iou` >= 0")) == 4
