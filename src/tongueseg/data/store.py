"""Turning entries into a dataset's photo and mask files, on all cores."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from tongueseg.data.copies import DECODE_AT_LEAST, likeness
from tongueseg.data.dataset import IMAGES, MASKS, TONGUE, Sample
from tongueseg.data.inventory import Inventory
from tongueseg.data.metadata import without_metadata
from tongueseg.data.problems import BadFile, Problem
from tongueseg.data.readers.entry import FILE_ERRORS, Entry, problem
from tongueseg.data.readers.mask_values import looks_like_mask
from tongueseg.files import available_cores, digest
from tongueseg.photos import load_photo

THREADS = min(available_cores(), 8)  # Each holds a decoded photo.


@dataclass(frozen=True, slots=True)
class Stored:
    sample: Sample  # under a provisional id
    label: str  # the name of its label file, if it has one


def store_all(
    entries: Iterable[Entry | Problem], inventory: Inventory, root: Path
) -> Iterator[Stored | Problem]:
    """Only a few entries are read ahead, so memory does not grow with the sources."""
    (root / IMAGES).mkdir(parents=True)
    (root / MASKS).mkdir()
    running: deque[Future[Stored | Problem]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for number, entry in enumerate(entries):
            if isinstance(entry, Problem):
                yield entry
                continue
            running.append(pool.submit(_store, entry, str(number), inventory, root))
            if len(running) > 4 * THREADS:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def discard(sample: Sample) -> None:
    for path in filter(None, (sample.image, sample.mask)):
        path.unlink()


def with_lasting_ids(kept: Iterable[Sample]) -> list[Sample]:
    """Name the samples, and their files, after their content."""
    samples, seen = [], Counter[str]()
    # Among identical files the order depends on content alone, so renaming changes no id.
    for sample in sorted(kept, key=lambda s: (s.fingerprint, not s.mask, s.mask_fingerprint)):
        seen[sample.fingerprint] += 1
        copy = seen[sample.fingerprint]
        name = sample.fingerprint if copy == 1 else f"{sample.fingerprint}-{copy}"
        image = sample.image.rename(sample.image.with_stem(name))
        mask = sample.mask and sample.mask.rename(sample.mask.with_stem(name))
        samples.append(replace(sample, id=name, image=image, mask=mask))
    return samples


def _store(entry: Entry, name: str, inventory: Inventory, root: Path) -> Stored | Problem:
    source = inventory.name(entry.photo)
    label = inventory.name(entry.label) if entry.label else ""
    blamed = source if entry.embedded is None else label
    try:
        content = entry.photo.read_bytes() if entry.embedded is None else entry.embedded
        # A reduced decoding still reads all the compressed data, so it finds a damaged file.
        photo = load_photo(content, DECODE_AT_LEAST, Path(blamed).name)
        if entry.draw is None and looks_like_mask(photo.pixels):
            raise BadFile(
                "looks like a mask, not a photo. Put it in a folder called masks, under its "
                "photo's name, or move it out of the source."
            )
        blamed = label
        mask = entry.draw(photo) if entry.draw else None
    except FILE_ERRORS as error:
        return problem(blamed, error)

    stripped, suffix = without_metadata(content, photo)
    image = root / IMAGES / f"{name}{suffix}"
    image.write_bytes(stripped)
    origin = inventory.origin(entry.photo)
    sample = Sample(
        name, source, origin, image, None, digest(content), "", likeness(photo.pixels), None
    )
    return Stored(sample if mask is None else _with_mask(sample, mask, root), label)


def _with_mask(sample: Sample, mask: np.ndarray, root: Path) -> Sample:
    path = root / MASKS / f"{sample.id}.png"
    path.write_bytes(cv2.imencode(".png", mask)[1].tobytes())
    left, top, width, height = cv2.boundingRect(mask)
    drawn = mask[top : top + height, left : left + width]
    return replace(
        sample,
        mask=path,
        mask_fingerprint=digest([mask.shape, left, top, width, digest(drawn.tobytes())]),
        tongue_share=float(f"{np.count_nonzero(drawn == TONGUE) / mask.size:.6g}"),
    )
