"""Time and peak memory of each stage, on many photos made from a folder's own.

    python benchmarks/scale.py FOLDER [--labelled 7000] [--unlabelled 20000]

Memory is the proportional set size of DVC and all its processes together. Linux only. The photos
are warped copies of a few people, so their accuracy means nothing.
"""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np
import psutil
import typer
from shared import prepared, print_heading, print_machine, print_row, timed

from tongueseg import project
from tongueseg.config import parse_changes
from tongueseg.data.dataset import read_mask
from tongueseg.fingerprints import STAGES
from tongueseg.progress import map_on_cores


def write_photos(folder: Path, labelled: int, unlabelled: int, scratch: Path) -> Path:
    samples = prepared(folder, scratch / "originals").labelled
    for name in ("images", "masks", "unlabelled"):
        (scratch / "source" / name).mkdir(parents=True)

    def write(number: int) -> None:
        sample, random = samples[number % len(samples)], np.random.default_rng(number)
        photo = cv2.imread(str(sample.image))
        size = photo.shape[1::-1]
        centre = (np.array(size) * random.uniform(0.3, 0.7, 2)).tolist()
        warp = cv2.getRotationMatrix2D(centre, random.uniform(-25, 25), random.uniform(0.7, 1.1))
        kind = "images" if number < labelled else "unlabelled"
        cv2.imwrite(str(scratch / f"source/{kind}/{number}.jpg"), cv2.warpAffine(photo, warp, size))
        if number < labelled:
            mask = cv2.warpAffine(read_mask(sample.mask), warp, size, flags=cv2.INTER_NEAREST)
            cv2.imwrite(str(scratch / f"source/masks/{number}.png"), mask)

    map_on_cores(write, range(labelled + unlabelled), "photos")
    return scratch / "source"


@contextmanager
def watching_memory() -> Iterator[list[int]]:
    readings, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.5):
            with suppress(psutil.Error):
                children = psutil.Process().children(recursive=True)
                readings.append(sum(child.memory_full_info().pss for child in children))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield readings
    finally:
        done.set()


def main(
    folder: Path, labelled: int = 7000, unlabelled: int = 20000, change: list[str] | None = None
) -> None:
    """--change takes a setting, as in pretrain.schedule="300 steps"."""
    print_machine()
    with tempfile.TemporaryDirectory() as temporary:
        source, home = (
            write_photos(folder, labelled, unlabelled, Path(temporary)),
            Path(temporary, "project"),
        )
        project.init(home, [str(source)], parse_changes(change or []))
        print_heading("Stage", "Seconds", "Peak MB")
        for stage in ("fingerprint", *STAGES):
            with watching_memory() as readings:
                seconds = timed("dvc", "repro", "--single-item", stage, cwd=home)
            print_row(stage, f"{seconds:.0f}", max(readings) // 10**6)
        print(f"\nA second `dvc repro`: {timed('dvc', 'repro', cwd=home):.0f} s")
        print(f"report.html: {(home / 'outputs/report.html').stat().st_size / 1e6:.1f} MB")
        print(f"model.onnx: {(home / 'outputs/model.onnx').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    typer.run(main)
