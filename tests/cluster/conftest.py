"""One project, made with `dvc repro` and pushed, and one Kubeflow run of it, for all the tests."""

from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path

import boto3
import pytest
from projects import make_project, run
from repositories import commit
from servers import mlflow_server, s3_server

from tongueseg import project as layout
from tongueseg.config import Settings
from tongueseg.data.demo import write_demo
from tongueseg.data.splits import HOLDOUT, Splits
from tongueseg.stages import local

QUICK = {
    "pretrain.schedule": "80 steps",  # with fewer, the locator accepts no close-up
    "finetune.schedule": "4 steps",
    "training.precision": "float32",
    "promote.min_iou": 0,
    "promote.min_photos": 2,
    "promote.max_latency_ms": 100_000,
}


@pytest.fixture(scope="package")
def aws(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as variables, pytest.MonkeyPatch.context() as env:
        for name, value in variables.items():
            env.setenv(name, value)
        yield variables


@pytest.fixture(scope="package")
def s3(aws):
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="clinic")
    return client


@pytest.fixture(scope="package")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic") / "photos"
    write_demo(folder, 24)
    return folder


@pytest.fixture(scope="package")
def upload(s3, photos):
    def upload(prefix):
        for path in filter(Path.is_file, photos.rglob("*")):
            s3.upload_file(str(path), "clinic", f"{prefix}/{path.relative_to(photos).as_posix()}")
        return f"s3://clinic/{prefix}"

    return upload


@pytest.fixture(scope="package")
def pushed(tmp_path_factory, s3, photos):
    folder = make_project(tmp_path_factory.mktemp("pushed") / "舌 project", QUICK, [photos])
    with chdir(folder):
        # A hold-out that only the project's own splits.csv remembers.
        local.prepare(Settings.load(layout.PARAMS))
        local.split(Settings.load(layout.PARAMS))
        drawn = Splits.load(layout.SPLITS)
        moved = next(row.group for row in drawn.assignments if row.split == "0")
        rows = [replace(r, split=HOLDOUT) if r.group == moved else r for r in drawn.assignments]
        replace(drawn, assignments=rows).save(layout.SPLITS)
    run("dvc", "remote", "add", "--default", "store", "s3://clinic/dvc", cwd=folder)
    run("dvc", "repro", cwd=folder)
    run("dvc", "push", cwd=folder)
    commit(folder, tag="v1")
    return folder


@pytest.fixture(scope="package")
def mlflow_url(tmp_path_factory):
    with mlflow_server(tmp_path_factory.mktemp("mlflow")) as url:
        yield url


@pytest.fixture
def tracking(mlflow_url, monkeypatch, tmp_path):
    """A client of the server, which the code under test uses too, from an empty folder."""
    from mlflow import MlflowClient

    monkeypatch.setenv("MLFLOW_TRACKING_URI", mlflow_url)
    monkeypatch.chdir(tmp_path)
    return MlflowClient(mlflow_url)


@dataclass
class KubeflowRun:
    folder: Path
    printed: str

    def artifacts(self, task, name):
        return sorted(self.folder.glob(f".tongueseg/kubeflow/**/{task}/{name}"))

    def artifact(self, task, name):
        return self.artifacts(task, name)[0]


@pytest.fixture(scope="package")
def kubeflow_run(tmp_path_factory, pushed, mlflow_url):
    folder = tmp_path_factory.mktemp("elsewhere")
    command = ["tongueseg", "kubeflow", "run", "--repository", pushed, "--revision", "v1"]
    command += ["--promote", "--cpus", "1"]
    printed = run(*command, cwd=folder, env={"MLFLOW_TRACKING_URI": mlflow_url})
    return KubeflowRun(folder, printed)
