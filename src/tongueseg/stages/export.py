"""Stage 6: one ONNX file, checked against the torch model and timed, and the report."""

from pathlib import Path

import numpy as np

from tongueseg.data.dataset import Dataset
from tongueseg.errors import TonguesegError
from tongueseg.evaluation.latency import describe_machine, measure_latency
from tongueseg.evaluation.report import render_report
from tongueseg.files import write_bytes, write_json, write_text
from tongueseg.inference.segmenter import Segmenter
from tongueseg.networks.catalog import count_parameters
from tongueseg.stages.evaluate import open_trained
from tongueseg.training.onnx_file import to_onnx
from tongueseg.training.trained import load_weights

CHECKED_PHOTOS = 16
LARGEST_DISAGREEMENT = 0.0005  # share of the pixels


def export(dataset: Path, evaluation: Path, out: Path) -> dict[str, object]:
    """Write `model.onnx`, `latency.json` and `report.html` into the folder `out`."""
    photos = Dataset.load(dataset)
    network, card = load_weights(evaluation)
    content = to_onnx(network, card)
    exported, original = Segmenter.from_bytes(content), open_trained(evaluation)
    disagreement = np.mean(
        [
            np.mean(exported.predict(sample.image).mask != original.predict(sample.image).mask)
            for sample in photos.samples[:CHECKED_PHOTOS]
        ]
    )
    if disagreement > LARGEST_DISAGREEMENT:
        raise TonguesegError(
            f"The ONNX model differs from the torch model in {disagreement:.2%} of the pixels, so "
            "it was not written. Install the torch and onnxruntime versions in constraints.txt."
        )
    costs = {
        **measure_latency({"model": exported})["model"],
        "size_mb": round(len(content) / 1e6, 3),
        "parameters": count_parameters(network),
        "machine": describe_machine(),
    }
    write_bytes(out / "model.onnx", content)
    write_json(out / "latency.json", costs)
    write_text(out / "report.html", render_report(evaluation, photos, costs, with_names=True))
    return costs
