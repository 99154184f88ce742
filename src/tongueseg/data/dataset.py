"""A prepared dataset on disk: `manifest.csv`, `dataset.json`, the photos and their masks."""

from dataclasses import dataclass
from pathlib import Path

BACKGROUND, IGNORED, TONGUE = 0, 128, 255


@dataclass(frozen=True)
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
