"""Copies of one photo whose labels disagree."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from tongueseg.data.copies import DECODE_AT_LEAST, copy_pairs
from tongueseg.data.dataset import IGNORED, TONGUE, Sample, read_mask
from tongueseg.data.problems import Problem
from tongueseg.data.store import Stored
from tongueseg.photos import load_photo, turn

# Two careful outlines of one tongue overlap by more than this.
MIN_IOU = 0.85
# In levels out of 255. The next photo of a burst differs by more, and may have its own outline.
MAX_PIXEL_DIFFERENCE = 4
PHOTO_SIZE, MASK_SIZE = (32, 32), (256, 256)


def find_conflicts(stored: Sequence[Stored]) -> dict[str, Problem]:
    """The problem of each sample, by id, whose label a copy's label contradicts."""
    labelled = [item for item in stored if item.sample.mask]
    shrink = lru_cache(maxsize=256)(_shrink)
    conflicts = {}
    for first, second in copy_pairs([item.sample.likeness for item in labelled]):
        pair = labelled[first], labelled[second]
        one, other = (item.sample for item in pair)
        if one.mask_fingerprint == other.mask_fingerprint and one.fingerprint == other.fingerprint:
            continue
        if (iou := _agreement(*shrink(one), *shrink(other))) < MIN_IOU:
            for this, that in (pair, pair[::-1]):
                conflicts[this.sample.id] = Problem(
                    this.label,
                    f"conflicts with {that.label}: {this.sample.source} and {that.sample.source} "
                    f"are copies of one photo, but the tongues overlap by only {iou:.0%}. "
                    "Correct or remove one label.",
                )
    return conflicts


def _shrink(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    assert sample.mask
    pixels = load_photo(sample.image, DECODE_AT_LEAST).pixels
    return (
        cv2.resize(pixels, PHOTO_SIZE, interpolation=cv2.INTER_AREA),
        cv2.resize(read_mask(sample.mask), MASK_SIZE, interpolation=cv2.INTER_NEAREST_EXACT),
    )


def _agreement(
    photo: np.ndarray, mask: np.ndarray, other_photo: np.ndarray, other_mask: np.ndarray
) -> float:
    """The masks' IoU when the photos are laid on each other; 1 if the photos differ."""
    ious = []
    for orientation in range(1, 9):
        if cv2.absdiff(photo, turn(other_photo, orientation)).mean() > MAX_PIXEL_DIFFERENCE:
            continue
        turned = turn(other_mask, orientation)
        counted = (mask != IGNORED) & (turned != IGNORED)
        one, other = mask[counted] == TONGUE, turned[counted] == TONGUE
        ious.append((one & other).sum() / union if (union := (one | other).sum()) else 1.0)
    return max(ious, default=1.0)
