"""How fast `prepare` is, how it scales, and how well `split` finds copies.

    python benchmarks/prepare.py speed FOLDER...
    python benchmarks/prepare.py copies FOLDER...

The folders hold labelled photos. Every timed run is a fresh process, so that its peak memory is
its own; imports are not timed. Linux only.
"""

import contextlib
import io
import json
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import typer
from PIL import Image, ImageDraw, ImageOps

from tongueseg.data.copies import likeness
from tongueseg.data.dataset import Dataset, Sample, read_mask
from tongueseg.data.metadata import without_metadata
from tongueseg.data.settings import DataSettings, SplitSettings
from tongueseg.data.splits import Splits
from tongueseg.files import available_cores, digest, write_json
from tongueseg.photos import Photo, load_photo
from tongueseg.stages.prepare import prepare
from tongueseg.stages.split import split

PHONE_SIZE = (4000, 3000)
app = typer.Typer(add_completion=False)


@app.command()
def speed(folders: list[str], few: int = 700, many: int = 7000, large: int = 60) -> None:
    """Time `prepare` against plain Pillow, and `split`, on LabelMe sets made from the folders."""
    print(f"{available_cores()} cores\n")
    print(
        "| Photos | Job | Seconds | CPU seconds | ms a photo | Peak MB |\n|---|---|---|---|---|---|"
    )
    with _originals(folders) as (originals, scratch):
        for count, size in ((few, None), (many, None), (large, PHONE_SIZE)):
            work = scratch / "work"
            _write_labelme_set(originals.labelled, count, size, work / "source")
            for job in (plain_pillow, run_prepare, run_split):
                with ProcessPoolExecutor(1, get_context("spawn")) as process:
                    wall, cpu, peak = process.submit(_measure, job, work).result()
                print(
                    f"| {count}{' of 12 MP' if size else ''} | {job.__name__.removeprefix('run_')} "
                    f"| {wall:.2f} | {cpu:.2f} | {1000 * wall / count:.2f} | {peak} |",
                    flush=True,
                )
            _check_same_output(work)
            shutil.rmtree(work)


@app.command()
def copies(folders: list[str], count: int = 60, seed: int = 0) -> None:
    """Add re-saved, resized and mirrored copies, and count those that cross a split."""
    random = np.random.default_rng(seed)
    with _originals(folders) as (originals, scratch):
        picks = random.choice(len(originals.labelled), count, replace=False)
        for number, pick in enumerate(picks):
            _write_copy(originals.labelled[pick], number % 4, random, scratch / "copies")
        settings = DataSettings(sources=[*folders, str(scratch / "copies")])
        dataset = prepare(settings, scratch / "dataset", quiet=True)
        splits = run_split(scratch)

    known = {sample.id for sample in originals.samples}
    pairs = [(s.id, Path(s.source).stem) for s in dataset.samples if s.id not in known]
    crossing = sum(splits.split[copy] != splits.split[original] for copy, original in pairs)
    missed = sum(splits.group[copy] != splits.group[original] for copy, original in pairs)
    sizes = Counter(splits.group[key] for key in known)
    alone = sum(size == 1 for size in sizes.values())
    print(f"Of {len(pairs)} copies, {missed} were missed and {crossing} cross a split.")
    print(f"Of {len(known)} originals, {alone} ({alone / len(known):.1%}) share no other's group.")


def run_prepare(work: Path) -> None:
    prepare(DataSettings(sources=[str(work / "source")]), work / "dataset", quiet=True)


def run_split(work: Path) -> Splits:
    with contextlib.redirect_stdout(io.StringIO()):
        return split(SplitSettings(), work / "dataset", work / "splits.csv")


def plain_pillow(work: Path) -> None:
    """The same photos, masks and hashes, one file at a time, with no checks or contact sheet."""
    (out := work / "plain").mkdir()
    rows = []
    for label in sorted((work / "source").glob("*.json")):
        document = json.loads(label.read_bytes())
        content = label.with_name(document["imagePath"]).read_bytes()
        pixels = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(content))))
        mask = Image.new("L", pixels.shape[1::-1])
        for shape in document["shapes"]:
            ImageDraw.Draw(mask).polygon([tuple(point) for point in shape["points"]], fill=255)
        name = digest(content)
        (out / f"{name}.jpg").write_bytes(without_metadata(content, Photo(pixels, mask.size))[0])
        mask.save(out / f"{name}.png")
        rows.append([name, digest(mask.tobytes()), likeness(pixels), mask.histogram()[255]])
    (out / "manifest.json").write_text(json.dumps(rows))


@contextlib.contextmanager
def _originals(folders: list[str]) -> Iterator[tuple[Dataset, Path]]:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        yield prepare(DataSettings(sources=folders), scratch / "originals", quiet=True), scratch


def _measure(job: Callable[[Path], object], work: Path) -> tuple[float, float, int]:
    wall, cpu = time.perf_counter(), time.process_time()
    job(work)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    return wall, cpu, int(peak) // 1024


def _check_same_output(work: Path) -> None:
    for sample in Dataset.load(work / "dataset").samples[::10]:
        plain = work / "plain" / f"{sample.fingerprint}.jpg"
        assert sample.mask
        assert sample.image.read_bytes() == plain.read_bytes()
        assert np.array_equal(read_mask(sample.mask), read_mask(plain.with_suffix(".png")))


def _write_labelme_set(
    samples: Sequence[Sample], count: int, size: tuple[int, int] | None, folder: Path
) -> None:
    """Each reuse of a photo is framed differently, so that it is a new photo and not a copy."""
    folder.mkdir(parents=True)
    random = np.random.default_rng(0)
    grain = random.integers(0, 8, (*size[::-1], 3), np.uint8) if size else None
    for number in range(count):
        sample = samples[number % len(samples)]
        assert sample.mask
        photo = load_photo(sample.image)
        centre = random.uniform(0.1, 0.9, 2) * photo.size
        frame = cv2.getRotationMatrix2D(
            tuple(centre), random.uniform(-15, 15), random.uniform(1, 1.3)
        )
        if number < len(samples):
            frame = np.eye(2, 3)
        width, height = size or photo.size
        frame *= np.divide((width, height), photo.size)[:, None]
        pixels = cv2.warpAffine(photo.pixels, frame, (width, height), borderMode=cv2.BORDER_REFLECT)
        # Without a sensor's grain, an enlarged photo is unrealistically small and quick to decode.
        pixels = pixels if grain is None else cv2.add(pixels, grain)
        Image.fromarray(pixels).save(folder / f"{number}.jpg", quality=90)

        outlines, _ = cv2.findContours(
            read_mask(sample.mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        outline = cv2.approxPolyDP(max(outlines, key=cv2.contourArea), 0.8, True)
        points = cv2.transform(outline.astype(float), frame)[:, 0].tolist()
        shapes = [{"label": "tongue", "points": points, "shape_type": "polygon"}]
        write_json(folder / f"{number}.json", {"shapes": shapes, "imagePath": f"{number}.jpg"})


def _write_copy(sample: Sample, kind: int, random: np.random.Generator, folder: Path) -> None:
    """Kind 0 is only re-saved, 1 is also resized, 2 mirrored, and 3 both."""
    assert sample.mask
    photo = Image.fromarray(load_photo(sample.image).pixels)
    mask = Image.fromarray(read_mask(sample.mask))
    if kind & 1:
        photo = ImageOps.scale(photo, random.uniform(0.3, 1.5))
        mask = mask.resize(photo.size, Image.Resampling.NEAREST)
    if kind & 2:
        photo, mask = ImageOps.mirror(photo), ImageOps.mirror(mask)
    folder.mkdir(exist_ok=True)
    photo.save(folder / f"{sample.id}.jpg", quality=int(random.integers(40, 86)))
    mask.save(folder / f"{sample.id}_mask.png")


if __name__ == "__main__":
    app()
