"""The ONNX file, and the card in its metadata."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Self

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors

from tongueseg.errors import TonguesegError, require_format
from tongueseg.files import available_cores

MODEL_FORMAT = 1
CARD_KEY = "tongueseg"


@dataclass(frozen=True)
class ModelCard:
    network: dict[str, Any]  # the `network` section that it was built from
    demo: bool
    # The `fingerprints`, `groups` and `likenesses` of all that it and its ancestors trained on.
    trained_on: dict[str, list[str]]

    def to_json(self) -> str:
        return json.dumps({"format": MODEL_FORMAT, **asdict(self)}, sort_keys=True)

    @classmethod
    def from_metadata(cls, metadata: dict[str, str], name: str) -> Self:
        if CARD_KEY not in metadata:
            raise TonguesegError(f"{name} was not made by tongueseg.")
        fields = json.loads(metadata[CARD_KEY])
        require_format(name, fields.pop("format"), MODEL_FORMAT)
        return cls(**fields)


def open_model(
    content: bytes, name: str, threads: int | None = None
) -> tuple[onnxruntime.InferenceSession, ModelCard]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or min(4, available_cores())
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    except (runtime_errors.InvalidProtobuf, runtime_errors.InvalidArgument, runtime_errors.Fail):
        raise TonguesegError(f"{name} is not an ONNX model, or is damaged.") from None
    return session, ModelCard.from_metadata(session.get_modelmeta().custom_metadata_map, name)
