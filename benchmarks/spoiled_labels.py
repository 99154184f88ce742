"""Whether the report finds ten labels that were spoiled on purpose.

python benchmarks/spoiled_labels.py FOLDER
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import typer
from shared import prepared, print_heading, print_row, timed

from tongueseg import project
from tongueseg.config import parse_changes
from tongueseg.data.dataset import Dataset, read_mask
from tongueseg.evaluation.results import Results

SPOILED = 10


def spoil(mask: np.ndarray, way: int) -> tuple[str, np.ndarray]:
    left, top, width, height = cv2.boundingRect(mask)
    rim = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width // 10, width // 10))
    box = cv2.rectangle(np.zeros_like(mask), (left, top, width, height), [255], cv2.FILLED)
    above_tip = np.arange(len(mask))[:, None] < top + 0.75 * height
    return [
        ("shifted by a tenth", np.roll(mask, width // 10, axis=1)),
        ("too large", cv2.dilate(mask, rim)),
        ("too small", cv2.erode(mask, rim)),
        ("tip missing", mask * above_tip),
        ("a box", box),
    ][way % 5]


def main(folder: Path, seed: int = 0, change: list[str] | None = None) -> None:
    """--change takes a setting, as in pretrain.schedule="300 steps"."""
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        samples = prepared(folder, scratch / "clean").labelled
        for name in ("images", "masks"):
            shutil.copytree(scratch / "clean" / name, scratch / "source" / name)
        ways = {}
        chosen = np.random.default_rng(seed).choice(len(samples), SPOILED, replace=False)
        for number, sample in enumerate(samples[index] for index in chosen):
            ways[sample.image.stem], mask = spoil(read_mask(sample.mask), number)
            cv2.imwrite(str(scratch / "source/masks" / sample.mask.name), mask)
        home = scratch / "project"
        project.init(home, [str(scratch / "source")], parse_changes(change or []))
        timed("dvc", "repro", "evaluate", cwd=home)
        stem = {
            each.id: Path(each.source).stem for each in Dataset.load(home / project.DATASET).samples
        }
        suspects = [
            stem[each] for each in Results.load(home / project.EVALUATION).summary["suspects"]
        ]
    print_heading("Label", f"Place among the {len(suspects)} suspects")
    for name, way in ways.items():
        print_row(way, suspects.index(name) + 1 if name in suspects else "missed")


if __name__ == "__main__":
    typer.run(main)
