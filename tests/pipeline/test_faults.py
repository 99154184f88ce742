import os
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import boto3
import pytest
from filelock import FileLock
from mlflow import MlflowClient
from projects import build, environment, make_project, run
from servers import free_port, mlflow_server, s3_server

from tongueseg.data import s3
from tongueseg.data.dataset import Dataset
from tongueseg.errors import TonguesegError
from tongueseg.files import read_json
from tongueseg.fingerprints import STAGES

QUICK = {"split.folds": 0, "pretrain.schedule": "20 steps"}


def interrupt(project, stage, has_begun, how):
    """Start `dvc repro`, and signal it and its children once `stage` is at work."""
    log = project.parent / "log.txt"
    with log.open("w") as output:
        options = {"stdout": output, "stderr": output, "start_new_session": True}
        process = subprocess.Popen(["dvc", "repro"], cwd=project, env=environment(), **options)
    try:
        while not (f"Running stage '{stage}'" in log.read_text() and has_begun()):
            assert process.poll() is None, log.read_text()
            time.sleep(0.002)
        os.killpg(process.pid, how)
        assert process.wait(60) != 0
        with FileLock(project / ".tongueseg/lock", timeout=60):
            assert "Traceback" not in log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def test_a_run_stopped_in_every_stage_ends_as_an_unbroken_one(tmp_path, clinic, built):
    project = make_project(tmp_path / "project", {"split.folds": 2}, [clinic])
    outputs = project / "outputs"

    def appears(pattern):
        return lambda: any(project.glob(pattern))

    def holds_the_project():
        return "WRITE" in "".join(
            line
            for line in open("/proc/locks")  # noqa: PTH123
            if f":{(project / '.tongueseg/lock').stat().st_ino} " in line
        )

    interrupt(project, "prepare", appears("outputs/.*.partial"), signal.SIGKILL)
    interrupt(project, "split", holds_the_project, signal.SIGKILL)
    interrupt(project, "pretrain", appears("outputs/pretrain/*/record.json"), signal.SIGKILL)
    finished = {path: path.read_bytes() for path in outputs.glob("pretrain/*/record.json")}
    interrupt(project, "finetune", appears("outputs/finetune/*/record.json"), signal.SIGINT)
    interrupt(project, "evaluate", holds_the_project, signal.SIGTERM)
    interrupt(project, "export", appears("outputs/model.onnx"), signal.SIGKILL)
    interrupt(project, "register", appears("mlruns/models/*/artifacts/MLmodel"), signal.SIGKILL)
    run("dvc", "repro", cwd=project)

    assert {path: path.read_bytes() for path in finished} == finished
    assert not list(outputs.rglob("*.partial*"))
    assert read_json(outputs / "registered.json") == {"uri": "models:/tongue-segmenter/1"}
    # The final model does not depend on the number of folds.
    for stage in ("pretrain", "finetune"):
        ours, unbroken = (
            each / stage / "final/record.json" for each in (outputs, built / "outputs")
        )
        assert read_json(ours)["weights"] == read_json(unbroken)["weights"]


def test_training_outlives_mlflow_and_the_next_run_completes_the_record(
    tmp_path, clinic, monkeypatch, caplog
):
    project, port = make_project(tmp_path / "project", QUICK, [clinic]), free_port()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with mlflow_server(tmp_path / "mlflow", port):
        build(project, STAGES[:3])
    build(project, STAGES[3:-1])
    assert "without live curves" in caplog.text
    with pytest.raises(TonguesegError, match="MLflow"):
        build(project, ["register"])

    with mlflow_server(tmp_path / "mlflow", port) as url:
        build(project, ["register"])
        client = MlflowClient(url)
        child, parent = client.search_runs(
            [client.get_experiment_by_name("tongue-segmenter").experiment_id]
        )
        assert (child.info.status, parent.info.status) == ("FINISHED", "FINISHED")
        for curve, points in (("pretrain/loss", 20), ("finetune/loss", 10)):
            assert len(client.get_metric_history(child.info.run_id, curve)) == points


def test_s3_stops_during_a_download_and_the_next_run_finishes(tmp_path, clinic, built, monkeypatch):
    project, server = make_project(tmp_path / "project", QUICK, ["s3://clinic"]), ExitStack()

    def start_server(name):
        for variable, value in server.enter_context(s3_server(tmp_path / name)).items():
            monkeypatch.setenv(variable, value)
        client = boto3.Session().client("s3")
        client.create_bucket(Bucket="clinic")
        for path in filter(Path.is_file, clinic.rglob("*")):
            client.upload_file(str(path), "clinic", path.relative_to(clinic).as_posix())

    def list_then_stop(url, listing=s3.listing):
        with server:
            return listing(url)

    with server:
        start_server("first")
        with monkeypatch.context() as patch, pytest.raises(TonguesegError, match="cannot be read"):
            patch.setattr(s3, "listing", list_then_stop)
            build(project, ["prepare"])
        assert not (project / "outputs/dataset").exists()
        start_server("second")
        build(project, ["prepare"])
    ours, local = (Dataset.load(each / "outputs/dataset") for each in (project, built))
    assert ours.digest == local.digest


def test_a_second_run_in_the_project_is_refused(tmp_path):
    project = make_project(tmp_path)
    with FileLock(project / ".tongueseg/lock"):
        assert "Another run" in run("tongueseg", "stage", "prepare", cwd=project, fails=True)


@pytest.mark.parametrize("stage", ["prepare", "pretrain"])
def test_a_disk_that_takes_no_more_is_a_message(tmp_path, clinic, stage):
    project = build(make_project(tmp_path, QUICK, [clinic]), STAGES[: STAGES.index(stage)])
    limited = f"ulimit -f 16 && exec tongueseg stage {stage}"
    assert "File too large" in run("sh", "-c", limited, cwd=project, fails=True)
    assert not list(project.rglob("*.partial*"))
    build(project, [stage])
