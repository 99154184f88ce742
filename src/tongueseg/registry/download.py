"""Fetching files from MLflow."""

from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.artifacts import download_artifacts

from tongueseg.errors import TonguesegError
from tongueseg.registry.store import connected


def download_model(uri: str) -> bytes:
    """The ONNX file of a registered model. None of the code stored beside it is run."""
    with connected(), TemporaryDirectory() as scratch:
        download_artifacts(uri, dst_path=scratch)
        for path in Path(scratch).rglob("model.onnx"):
            return path.read_bytes()
    raise TonguesegError(f"{uri} is not a tongueseg model.")
