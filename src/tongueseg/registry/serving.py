"""The registered model as MLflow loads it: photo files in, PNG masks out."""

from typing import Any

import mlflow
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.pyfunc import PythonModel, PythonModelContext

from tongueseg.errors import TonguesegError
from tongueseg.inference.renderings import mask_png
from tongueseg.inference.segmenter import Segmenter


class TongueSegmenter(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        self.segmenter = Segmenter.load(context.artifacts["onnx"])

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        return pd.DataFrame([self.answer(photo) for photo in model_input["photo"]])

    def answer(self, photo: object) -> dict[str, Any]:
        try:
            # Text would be taken for a path on the server.
            if not isinstance(photo, bytes | bytearray):
                raise TonguesegError("`photo` must be a photo file's bytes.")
            prediction = self.segmenter.predict(bytes(photo))
        except TonguesegError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        return {
            "mask": mask_png(prediction.mask),
            "found": prediction.found,
            "confidence": prediction.confidence,
        }


mlflow.models.set_model(TongueSegmenter())
