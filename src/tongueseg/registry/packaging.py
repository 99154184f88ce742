"""An ONNX file as an MLflow model that needs neither torch nor tongueseg installed."""

import io
import shutil
import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema
from PIL import Image

from tongueseg.data.demo import draw_scene

PACKAGE = Path(__file__).parents[1]
REQUIREMENTS = (
    "mlflow",
    "numpy",
    "onnxruntime",
    "opencv-python-headless",
    "pandas",
    "pillow",
    "pillow-heif",
)
SIGNATURE = ModelSignature(
    Schema([ColSpec("binary", "photo")]),
    Schema(
        [ColSpec("binary", "mask"), ColSpec("boolean", "found"), ColSpec("double", "confidence")]
    ),
)


def log_model(onnx: Path, run: str, demo: bool) -> mlflow.models.model.ModelInfo:
    example = io.BytesIO()
    Image.fromarray(draw_scene(1)[0]).save(example, "JPEG")  # generated, so no patient's photo
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        ignored = shutil.ignore_patterns("__pycache__")
        code = shutil.copytree(PACKAGE, Path(scratch, PACKAGE.name), ignore=ignored)
        model = shutil.copyfile(onnx, Path(scratch, "model.onnx"))
        with mlflow.start_run(run):
            return mlflow.pyfunc.log_model(
                name="model",
                python_model=str(code / "registry" / "serving.py"),
                code_paths=[str(code)],
                artifacts={"onnx": str(model)},
                signature=SIGNATURE,
                input_example=pd.DataFrame({"photo": [example.getvalue()]}),
                pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
                metadata={"demo": demo},
            )
