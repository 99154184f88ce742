"""Copies of one photo whose labels disagree."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from tongueseg.data.copies import alignments, copy_pairs, thumbnail
from tongueseg.data.dataset import IGNORED, TONGUE, Sample, read_mask
from tongueseg.data.problems import Problem
from tongueseg.data.store import Stored
from tongueseg.photos import turn

# Two careful outlines of one tongue overlap by more than this.
MIN_IOU = 0.85
MASK_SIDE = 256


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
    size = MASK_SIDE, MASK_SIDE
    mask = cv2.resize(read_mask(sample.mask), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return thumbnail(sample.image), mask


def _agreement(
    photo: np.ndarray, mask: np.ndarray, other_photo: np.ndarray, other_mask: np.ndarray
) -> float:
    """The masks' IoU when the photos are laid on each other; 1 if the photos differ."""
    ious = []
    for orientation in alignments(photo, other_photo):
        turned = turn(other_mask, orientation)
        counted = (mask != IGNORED) & (turned != IGNORED)
        one, other = mask[counted] == TONGUE, turned[counted] == TONGUE
        ious.append((one & other).sum() / union if (union := (one | other).sum()) else 1.0)
    return max(ious, default=1.0)
