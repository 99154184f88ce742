"""What fine-tuning gains on another camera, given ten labels and that camera's bare photos.

    python benchmarks/few_labels.py LABELLED OTHER_CAMERA

Half of OTHER_CAMERA is given without its labels, and the other half is scored. The arms share
their pretraining and augmentation. Labels-only gets more steps, to use at least as much time.
"""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from shared import prepared, print_heading, print_machine, print_row

from tongueseg.config import Settings, parse_changes
from tongueseg.data.dataset import Sample
from tongueseg.data.splits import FINAL
from tongueseg.evaluation.metrics import summarise
from tongueseg.evaluation.scoring import score_photos
from tongueseg.stages.evaluate import open_trained
from tongueseg.stages.fan_out import STAGES
from tongueseg.stages.job import Job
from tongueseg.stages.split import split

LABELS, LABEL_POOL = 10, 40
SHORT = {"split.folds": 0, "split.holdout": 0, "training.final_factor": 1}


def mean_iou(folder: Path, samples: list[Sample]) -> float:
    alone = {sample.id: sample.id for sample in samples}
    return 100 * summarise(score_photos(open_trained(folder), samples, alone))["iou"]


def write_source(labelled: list[Sample], bare: list[Sample], folder: Path) -> Path:
    for name in ("images", "masks", "other"):
        (folder / name).mkdir(parents=True)
    for sample in labelled:
        shutil.copy(sample.image, folder / "images")
        shutil.copy(sample.mask, folder / "masks" / f"{sample.image.stem}.png")
    for sample in bare:
        shutil.copy(sample.image, folder / "other")
    return folder


def train(stage: str, settings: Settings, work: Path, name: str) -> float:
    """Into `work / name`. Returns the processor seconds used."""
    began = time.process_time()
    data = work / "dataset", work / "splits.csv"
    job = Job(stage, settings, *data, FINAL, work / name, work / "cache", work / "pretrained")
    STAGES[stage](job, lambda *_: None)
    return time.process_time() - began


def main(
    labelled: Path, other_camera: Path, seeds: int = 3, change: list[str] | None = None
) -> None:
    """--change takes a setting, as in pretrain.schedule="700 steps"."""
    print_machine()
    base = Settings().changed(SHORT | parse_changes(change or []))
    more_steps = round(1.5 * base.finetune.steps(LABELS, base.training.batch))
    arms = {
        "labels-only": {
            "finetune.objective": "labels-only",
            "finetune.schedule": f"{more_steps} steps",
        },
        "default": {},
    }
    results: dict[str, list[tuple[float, float, float]]] = {arm: [] for arm in arms}
    with TemporaryDirectory() as temporary:
        home, away = (
            sorted(prepared(folder, Path(temporary, name)).labelled, key=lambda each: each.id)
            for name, folder in (("home", labelled), ("away", other_camera))
        )
        scored, bare = away[: len(away) // 2], away[len(away) // 2 :]
        print_heading("Seed", "Fine-tuning", "Its CPU seconds", "IoU, own camera", "IoU, other")
        for seed in range(seeds):
            work, settings = Path(temporary, str(seed)), base.changed({"training.seed": seed})
            picks = np.random.default_rng(seed).choice(LABEL_POOL, LABELS, replace=False)
            source = write_source([home[-1 - pick] for pick in picks], bare, work / "source")
            split(settings.split, prepared(source, work / "dataset").root, work / "splits.csv")
            train("pretrain", settings, work, "pretrained")
            for arm, changes in arms.items():
                seconds = train("finetune", settings.changed(changes), work, arm)
                ious = (mean_iou(work / arm, photos) for photos in (home[:-LABEL_POOL], scored))
                results[arm].append((seconds, *ious))
                print_row(seed, arm, *(f"{value:.2f}" for value in results[arm][-1]))
    means = {arm: np.mean(rows, axis=0) for arm, rows in results.items()}
    for arm, row in means.items():
        print_row("mean", arm, *(f"{value:.2f}" for value in row))
    removed = 1 - (100 - means["default"][2]) / (100 - means["labels-only"][2])
    print(f"\nError removed on the other camera: {removed:.0%}")


if __name__ == "__main__":
    typer.run(main)
