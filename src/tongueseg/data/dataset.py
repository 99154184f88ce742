"""A prepared dataset on disk: `manifest.csv`, `dataset.json`, the photos and their masks."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from tongueseg.data.problems import Problem
from tongueseg.data.sources import DESCRIPTION, MANIFEST, is_dataset
from tongueseg.errors import TonguesegError, require_format
from tongueseg.files import digest, read_json, write_json
from tongueseg.tables import read_csv, write_csv

FORMAT = 1
BACKGROUND, IGNORED, TONGUE = 0, 128, 255
IMAGES, MASKS, CONTACT_SHEET = "images", "masks", "contact-sheet.jpg"


@dataclass(frozen=True, slots=True)
class Sample:
    id: str  # unique, made from content; safe as a file name and free of the patient's name
    source: str  # the file it came from
    origin: str  # the source folder that it was found under
    image: Path
    mask: Path | None  # None if unlabelled
    fingerprint: str  # `digest` of the source photo's bytes
    mask_fingerprint: str  # empty if unlabelled
    likeness: str  # a hash that re-saving, resizing and mirroring hardly change
    tongue_share: float | None  # None if unlabelled; 0 for a photo labelled as without a tongue


@dataclass(frozen=True)
class Dataset:
    root: Path
    samples: list[Sample]
    demo: bool = False
    skipped: list[Problem] = field(default_factory=list)

    @property
    def labelled(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.mask]

    @property
    def digest(self) -> str:
        """Changes with any photo or mask, and with no file name."""
        return digest(sorted((sample.id, sample.mask_fingerprint) for sample in self.samples))

    @classmethod
    def load(cls, root: Path) -> Self:
        if not is_dataset(root):
            raise TonguesegError(f"{root} is not a dataset. Make one with `tongueseg prepare`.")
        try:
            description = read_json(root / DESCRIPTION)
            require_format(f"The dataset {root}", description["format"], FORMAT)
            samples = [_sample(row, root) for row in read_csv(root / MANIFEST)]
            skipped = [Problem(**problem) for problem in description["skipped"]]
            dataset = cls(root, samples, description["demo"], skipped)
            if dataset.digest != description["digest"]:
                raise ValueError("the manifest has changed")
        except (KeyError, TypeError, ValueError) as error:
            raise TonguesegError(
                f"The dataset {root} is damaged or was edited ({error}). Prepare it again."
            ) from error
        return dataset

    def save(self) -> None:
        """Write the two files that describe the photos and masks under `root`."""
        rows = (_row(sample, self.root) for sample in self.samples)
        write_csv(self.root / MANIFEST, rows, bom=False)
        skipped = [asdict(problem) for problem in self.skipped]
        write_json(
            self.root / DESCRIPTION,
            {"format": FORMAT, "digest": self.digest, "demo": self.demo, "skipped": skipped},
        )


def read_mask(path: Path) -> np.ndarray:
    """A dataset's mask, of `BACKGROUND`, `IGNORED` and `TONGUE`."""
    content = np.fromfile(path, np.uint8)
    mask = cv2.imdecode(content, cv2.IMREAD_GRAYSCALE) if content.size else None
    if mask is None:
        raise TonguesegError(f"{path} is damaged. Prepare the dataset again.")
    return mask


def _row(sample: Sample, root: Path) -> dict[str, object]:
    row = {column.name: getattr(sample, column.name) for column in fields(sample)}
    paths = {"image": sample.image, "mask": sample.mask}
    return row | {
        key: path and "/".join(path.parts[len(root.parts) :]) for key, path in paths.items()
    }


def _sample(row: dict[str, str], root: Path) -> Sample:
    return Sample(
        id=row["id"],
        source=row["source"],
        origin=row["origin"],
        image=root / row["image"],
        mask=root / row["mask"] if row["mask"] else None,
        fingerprint=row["fingerprint"],
        mask_fingerprint=row["mask_fingerprint"],
        likeness=row["likeness"],
        tongue_share=float(row["tongue_share"]) if row["mask"] else None,
    )
