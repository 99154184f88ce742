"""What `prepare` found, in words and as a contact sheet."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from PIL import Image, ImageDraw

from tongueseg.data.dataset import CONTACT_SHEET, IGNORED, TONGUE, Dataset, Sample, read_mask
from tongueseg.data.store import THREADS
from tongueseg.photos import load_photo

COLUMNS, ROWS, TILE, CAPTION = 6, 4, 192, 16
OUTLINES = {TONGUE: (0, 255, 0), IGNORED: (255, 255, 0)}
MAX_LISTED = 20


def listed(lines: Iterable[object], limit: int | None = MAX_LISTED) -> str:
    lines = list(lines)
    more = [f"and {len(lines) - limit} more"] if limit and len(lines) > limit else []
    return "".join(f"\n  {line}" for line in [*lines[:limit], *more])


def describe(dataset: Dataset, other_labels: Mapping[str, int], unread: Sequence[str]) -> str:
    labelled = Counter(sample.origin for sample in dataset.labelled)
    photos = Counter(sample.origin for sample in dataset.samples)
    kind = "generated demo photo(s)" if dataset.demo else "photo(s)"
    sections = {
        f"Prepared {photos.total()} {kind} in {dataset.root}": [
            f"{origin}: {labelled[origin]} labelled, {count - labelled[origin]} unlabelled"
            for origin, count in sorted(photos.items())
        ],
        "Labelled as having no tongue (check that these are not unfinished)": sorted(
            sample.source for sample in dataset.samples if sample.tongue_share == 0
        ),
        "Labels not taken as tongue": [
            f'"{label}" in {count} photo(s)' for label, count in sorted(other_labels.items())
        ],
        "Skipped as bad (dataset.json lists them all)": list(map(str, dataset.skipped)),
        "Not read, being neither plain photos nor labels": list(unread),
    }
    lines = [f"{title}:{listed(items)}" for title, items in sections.items() if items]
    return "\n".join([*lines, f"Check the outlines in {dataset.root / CONTACT_SHEET}"])


def draw_contact_sheet(dataset: Dataset) -> None:
    """Photos from the smallest tongue to the largest, since faults show at the extremes."""
    ranked = sorted(dataset.labelled or dataset.samples, key=lambda s: s.tongue_share or 0)
    picks = np.linspace(0, len(ranked) - 1, min(len(ranked), COLUMNS * ROWS)).round().astype(int)
    rows = -(-len(picks) // COLUMNS)
    sheet = Image.new("RGB", (COLUMNS * TILE, rows * (TILE + CAPTION)))
    pen = ImageDraw.Draw(sheet)
    shown = [ranked[pick] for pick in picks]
    with ThreadPoolExecutor(THREADS) as pool:
        for position, (sample, tile) in enumerate(zip(shown, pool.map(_tile, shown), strict=True)):
            left, top = position % COLUMNS * TILE, position // COLUMNS * (TILE + CAPTION)
            sheet.paste(Image.fromarray(tile), (left, top + CAPTION))
            pen.text((left + 2, top + 2), sample.id)
    sheet.save(dataset.root / CONTACT_SHEET, quality=85)


def _tile(sample: Sample) -> np.ndarray:
    photo = load_photo(sample.image, at_least=TILE)
    size = [max(1, side * (TILE - 2) // max(photo.size)) for side in photo.size]
    tile = cv2.resize(photo.pixels, size, interpolation=cv2.INTER_AREA)
    if sample.mask:
        mask = cv2.resize(read_mask(sample.mask), size, interpolation=cv2.INTER_NEAREST_EXACT)
        for value, colour in OUTLINES.items():
            region = (mask == value).view(np.uint8)
            outlines, _ = cv2.findContours(region, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            cv2.drawContours(tile, outlines, -1, colour)
    return tile
