"""Finding and opening an ONNX file."""

import os
from pathlib import Path

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors

from tongueseg.card import ModelCard
from tongueseg.errors import TonguesegError
from tongueseg.files import available_cores


def model_bytes(model: str | os.PathLike[str]) -> bytes:
    if str(model).startswith(("models:/", "runs:/")):
        from tongueseg.registry.download import download_model  # MLflow is slow to import

        return download_model(str(model))
    if not Path(model).is_file():
        raise TonguesegError(
            f"There is no model file {model}. Name an ONNX file, or an MLflow URI such as "
            "models:/tongue-segmenter@champion."
        )
    return Path(model).read_bytes()


def open_model(
    content: bytes, name: str, threads: int | None = None
) -> tuple[onnxruntime.InferenceSession, ModelCard]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or min(4, available_cores())
    options.log_severity_level = 3
    # Idle threads would otherwise spin on the cores that decode the next photo.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    except (runtime_errors.InvalidProtobuf, runtime_errors.InvalidArgument, runtime_errors.Fail):
        raise TonguesegError(f"{name} is not an ONNX model, or is damaged.") from None
    return session, ModelCard.from_metadata(session.get_modelmeta().custom_metadata_map, name)
