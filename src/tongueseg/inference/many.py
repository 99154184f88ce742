"""Predicting files and folders, a photo a core."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tongueseg.errors import TonguesegError
from tongueseg.inference import renderings
from tongueseg.inference.out_folder import OutFolder, name_photos
from tongueseg.inference.segmenter import Segmenter
from tongueseg.photos import load_photo
from tongueseg.progress import map_on_cores
from tongueseg.tables import write_csv

TABLE = Path("predictions.csv")
COLUMNS = (
    "photo",
    "found",
    "confidence",
    "area",
    "left",
    "top",
    "right",
    "bottom",
    "demo",
    "error",
)
Row = dict[str, object]


def predict_files(
    model: str, inputs: Sequence[Path], out: Path, kinds: Collection[str]
) -> list[Row]:
    """Write each photo's files and a table, least certain first. A bad photo gets an `error`."""
    folder = OutFolder(out)
    stems = name_photos(inputs, folder)
    segmenter = Segmenter.load(model, threads=1 if len(stems) > 1 else None)
    rows = map_on_cores(
        lambda photo: predict_file(segmenter, folder, kinds, photo, stems[photo]), stems, "predict"
    )
    rows.sort(key=lambda row: (row["confidence"] is None, row["confidence"]))
    with TemporaryDirectory() as scratch:
        write_csv(scratch / TABLE, rows)
        folder.write(TABLE, (scratch / TABLE).read_bytes())
    return rows


def predict_file(
    segmenter: Segmenter, folder: OutFolder, kinds: Collection[str], photo: Path, stem: Path
) -> Row:
    row: Row = dict.fromkeys(COLUMNS) | {"photo": photo, "demo": segmenter.card.demo}
    try:
        prediction = segmenter.predict(photo)
        row |= {"found": prediction.found, "area": prediction.area}
        row |= {"confidence": round(prediction.confidence, 4)}
        row |= dict(zip(("left", "top", "right", "bottom"), prediction.box or (), strict=False))
        for name, content in render(photo, stem, prediction.mask, kinds):
            folder.write(name, content)
    except TonguesegError as error:
        row["error"] = str(error)
    return row


def render(
    photo: Path, stem: Path, mask: np.ndarray, kinds: Collection[str]
) -> Iterator[tuple[Path, bytes]]:
    if "masks" in kinds:
        yield Path(f"{stem}.png"), renderings.mask_png(mask)
    if "cutouts" in kinds or "overlays" in kinds:
        full_size = load_photo(photo)
        if "cutouts" in kinds:
            yield Path("cutouts", f"{stem}.png"), renderings.cutout_png(full_size, mask)
        if "overlays" in kinds:
            yield Path("overlays", f"{stem}.jpg"), renderings.overlay_jpeg(full_size, mask)
    if "labelme" in kinds:
        # LabelMe opens a folder of photos, and looks for each one's file beside it.
        copy = Path("labelme", f"{stem}{photo.suffix}")
        yield copy, photo.read_bytes()
        yield Path("labelme", f"{stem}.json"), renderings.labelme_json(copy.name, mask)
