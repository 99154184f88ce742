"""A run's arguments, from a command's options."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tongueseg import project
from tongueseg.config import Settings
from tongueseg.errors import TonguesegError
from tongueseg.stages.plan import read_request


def run_arguments(
    changes: Mapping[str, Any],
    repository: str,
    revision: str | None,
    gpus: int,
    promote: bool,
    mlflow_uri: str = "",
    on_cluster: bool = False,
) -> dict[str, Any]:
    """Checked as the run's first task checks them, so that a mistake is refused at once.

    Without a repository, `changes` apply to the params.yaml of this folder, if it has one.
    """
    if revision and not repository:
        raise TonguesegError("--revision needs a --repository.")
    if repository and Path(repository).is_dir():
        repository = str(Path(repository).resolve())
    if not repository and project.PARAMS.exists():
        sections = Settings.load(project.PARAMS).changed(changes).model_dump(mode="json")
        changes = {f"{name}.{k}": v for name, part in sections.items() for k, v in part.items()}
    request: dict[str, Any] = {
        "settings": json.dumps(changes, ensure_ascii=False, default=str),
        "repository": repository,
        "revision": revision or "HEAD",
        "mlflow_uri": mlflow_uri,
        "on_cluster": on_cluster,
    }
    if read_request(**request).settings.training.batch < gpus:
        raise TonguesegError(f"{gpus} GPUs need a training.batch of {gpus} or more.")
    return request | {"gpus": str(gpus), "promote": promote}
