"""Reaching MLflow: the server in MLFLOW_TRACKING_URI, or else the project's own mlflow.db."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import mlflow
from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from tongueseg.errors import TonguesegError

MODEL = "tongue-segmenter"
CHALLENGER, CHAMPION = "challenger", "champion"
DATABASE, ARTIFACTS = "mlflow.db", "mlruns"
# MLflow's own defaults wait for minutes on a server that is down.
PATIENCE = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_ARTIFACT_UPLOAD_DOWNLOAD_TIMEOUT": "120",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
STORED_PATHS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
)
FAILURES = (MlflowException, SQLAlchemyError, Boto3Error, BotoCoreError, ClientError)


@contextmanager
def connected(create: bool = False) -> Iterator[MlflowClient]:
    """A client whose failures inside the block become a plain message."""
    for name, value in PATIENCE.items():
        os.environ.setdefault(name, value)
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    logging.getLogger("alembic").setLevel(logging.ERROR)
    try:
        if mlflow.is_tracking_uri_set():
            yield MlflowClient()
            return
        mlflow.set_tracking_uri(open_local_store(create))
        try:
            yield MlflowClient()
        finally:
            mlflow.set_tracking_uri(None)  # type: ignore[arg-type]
    except FAILURES as error:
        raise TonguesegError(f"MLflow: {error}") from error


def project_folder() -> Path:
    here = Path.cwd()
    marked = (folder for folder in (here, *here.parents) if (folder / "params.yaml").exists())
    return here if (here / DATABASE).exists() else next(marked, here)


def open_local_store(create: bool) -> str:
    folder = project_folder()
    database = folder / DATABASE
    if not (create or database.exists()):
        raise TonguesegError(
            f"There is no {DATABASE} here. Work in a project folder after `dvc repro`, "
            "or set MLFLOW_TRACKING_URI."
        )
    uri = f"sqlite:///{quote(database.as_posix(), safe='/:')}"
    # Processes that create the database at the same time crash.
    with FileLock(folder / f"{DATABASE}.lock"):
        client = MlflowClient(uri)
        experiment = client.get_experiment_by_name(MODEL)
        artifacts = (folder / ARTIFACTS).as_uri()
        if experiment is None:
            client.create_experiment(MODEL, artifacts)
        elif experiment.artifact_location != artifacts and (folder / ARTIFACTS).is_dir():
            follow_move(database, experiment.artifact_location, artifacts)
    return uri


def follow_move(database: Path, old: str, new: str) -> None:
    """MLflow stores absolute paths and has no call to change them."""
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, column in STORED_PATHS:
            connection.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, new))
