"""Cut the tongue out of a photo: `Segmenter.load(model).predict(photo).mask`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tongueseg.inference.segmenter import Segmenter

__all__ = ["Segmenter"]

# These libraries report usage unless told otherwise before they are imported.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DVC_NO_ANALYTICS", "1")

# A wheel carries dvc.yaml, params.yaml, components/ and pipeline/ inside the package.
# A checkout has them at its root.
if Path(__file__).parents[1].name == "src":
    __path__.append(str(Path(__file__).parents[2]))


def __getattr__(name: str) -> "type[Segmenter]":
    # Lazy, so that commands which run no model do not pay for ONNX Runtime.
    if name != "Segmenter":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tongueseg.inference.segmenter import Segmenter

    return Segmenter
