"""Photos at the size that training needs, decoded once and kept on disk."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from tongueseg.data.dataset import IGNORED, TONGUE, Sample, read_mask
from tongueseg.files import write_bytes
from tongueseg.networks.settings import Framing
from tongueseg.photos import load_photo

CACHE_FORMAT = 1


@dataclass(frozen=True)
class Example:
    planes: np.ndarray  # 5 x H x W uint8: red, green, blue, tongue coverage, ignored coverage

    @classmethod
    def of(cls, pixels: np.ndarray, mask: np.ndarray | None, framing: Framing) -> Self:
        """Shrink a photo until the network's closest view of it needs no further smoothing."""
        height, width = pixels.shape[:2]
        mask = np.zeros((height, width), np.uint8) if mask is None else mask
        tongue, ignored = (cv2.inRange(mask, value, value) for value in (TONGUE, IGNORED))
        longest = framing.size * (4 if framing.crop else 1.5)
        if framing.crop and (area := cv2.countNonZero(tongue)):
            tongue_side = np.sqrt(area / mask.size)
            longest = framing.size * min(1.1 / tongue_side, 8)
        scale = min(1.0, longest / max(height, width))
        size = max(1, round(width * scale)), max(1, round(height * scale))
        colours, *labels = (
            cv2.resize(layer, size, interpolation=cv2.INTER_AREA)
            for layer in (pixels, tongue, ignored)
        )
        return cls(np.stack([*cv2.split(colours), *labels]))

    @property
    def pixels(self) -> np.ndarray:
        return cv2.merge(list(self.planes[:3]))

    @property
    def frame(self) -> np.ndarray:
        """Width and height."""
        return np.array(self.planes.shape[:0:-1], float)

    @cached_property
    def tongue(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The tongue's centre and covariance, in pixels."""
        moments = cv2.moments(self.planes[3, ::2, ::2])
        if moments["m00"] < 4 * 255:
            return None
        centre = np.array([moments["m10"], moments["m01"]])
        spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
        return 2 * centre / moments["m00"] + 0.5, 4 * spread / moments["m00"] + np.eye(2)


@dataclass(frozen=True)
class CachedExamples:
    """A sequence of examples, each read from disk when asked for, so memory stays flat."""

    samples: Sequence[Sample]
    framing: Framing
    cache: Path

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> Example:
        sample, framing = self.samples[index], self.framing
        folder = self.cache / f"{CACHE_FORMAT}-{framing.size}-{'crop' if framing.crop else 'frame'}"
        path = folder / f"{sample.fingerprint}-{sample.mask_fingerprint}.npy"
        if path.exists():
            return Example(np.load(path))
        pixels = load_photo(sample.image, at_least=8 * framing.size).pixels
        example = Example.of(pixels, read_mask(sample.mask) if sample.mask else None, framing)
        np.save(content := io.BytesIO(), example.planes)
        write_bytes(path, content.getvalue())
        return example
