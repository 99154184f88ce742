"""A model on spoiled copies of photos that it has not seen, and on pictures without a tongue.

    python benchmarks/robustness.py MODEL FOLDER SURROUNDINGS

SURROUNDINGS holds real pictures of anything but tongues. They are the clutter around the small
tongue, and they and their corners should get an empty mask. A small tongue is found well or not at
all, so one row tries each photo on every picture.
"""

from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import typer
from shared import prepared, print_heading, print_row

from tongueseg import Segmenter
from tongueseg.evaluation.metrics import compare, summarise
from tongueseg.evaluation.report import percent
from tongueseg.evaluation.robustness import far_away, robustness, shrunk
from tongueseg.lineage import unseen
from tongueseg.photos import find_photos, load_photo


def with_corners(picture: np.ndarray) -> list[np.ndarray]:
    halves = (np.array_split(np.arange(side), 2) for side in picture.shape[:2])
    return [picture, *(picture[np.ix_(rows, columns)] for rows, columns in product(*halves))]


def main(model: str, folder: Path, surroundings: Path) -> None:
    segmenter = Segmenter.load(model)
    pictures = [load_photo(path).pixels for path in find_photos(surroundings)]
    with TemporaryDirectory() as scratch:
        samples = prepared(folder, Path(scratch, "dataset")).labelled
        fresh = unseen(
            segmenter.card.trained_on, samples, {each.id: "-" + each.id for each in samples}
        )
        results = robustness(segmenter, fresh, pictures)
        frames = (far_away([each], *pair) for pair in map(shrunk, fresh) for each in pictures)
        scores = [compare(segmenter.predict(photo).mask, mask) for photo, mask in frames]
        results["tongue at 2%, on every picture"] = summarise(pd.DataFrame(scores))
    print_heading("Change", "Photos", "IoU", "False alarms (%)")
    for name, row in results.items():
        print_row(name, row["photos"], percent(row["iou"], ".2f"), percent(row["false_alarm_rate"]))
    alarms = [segmenter.predict(part).found for each in pictures for part in with_corners(each)]
    print_row("other pictures, no tongue", len(alarms), percent(None), percent(np.mean(alarms)))


if __name__ == "__main__":
    typer.run(main)
