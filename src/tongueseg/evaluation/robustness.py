"""Scores on labelled photos spoiled in the ways that uncontrolled photos are."""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np
import pandas as pd

from tongueseg.data.dataset import TONGUE, Sample, read_mask
from tongueseg.evaluation.metrics import Metrics, compare, summarise
from tongueseg.inference.segmenter import Segmenter
from tongueseg.photos import load_photo
from tongueseg.training import clutter

LONGEST_SIDE = 768  # so that a blur of 15 pixels means the same for every camera
SMALL_SHARE = 0.02
Pair = tuple[np.ndarray, np.ndarray]  # a photo's pixels and its mask


def scaled(gains: tuple[float, float, float], photo: np.ndarray, mask: np.ndarray) -> Pair:
    return cv2.transform(photo, np.diag(gains)), mask


def shaken(photo: np.ndarray, mask: np.ndarray) -> Pair:
    return cv2.blur(photo, (15, 1)), mask


def compressed(photo: np.ndarray, mask: np.ndarray) -> Pair:
    _, jpeg = cv2.imencode(".jpg", photo[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 25])
    return load_photo(jpeg.tobytes()).pixels, mask


def turned(photo: np.ndarray, mask: np.ndarray) -> Pair:
    height, width = mask.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), 40, 1)
    return (
        cv2.warpAffine(photo, turn, (width, height)),
        cv2.warpAffine(mask, turn, (width, height), flags=cv2.INTER_NEAREST),
    )


def far_away(surroundings: Sequence[np.ndarray], photo: np.ndarray, mask: np.ndarray) -> Pair:
    area = int(np.count_nonzero(mask == TONGUE))
    random = np.random.default_rng(area)
    zoom = max(1, np.sqrt(area / mask.size / SMALL_SHARE))
    height, width = np.rint(np.multiply(mask.shape, zoom)).astype(int)
    frame = cv2.resize(surroundings[area % len(surroundings)], (width, height))
    frame_mask = np.zeros((height, width), np.uint8)
    top, left = random.integers(np.subtract(frame_mask.shape, mask.shape), endpoint=True)
    place = np.s_[top : top + mask.shape[0], left : left + mask.shape[1]]
    frame[place], frame_mask[place] = photo, mask
    return frame, frame_mask


def chin_only(photo: np.ndarray, mask: np.ndarray) -> Pair | None:
    left, top, width, height = cv2.boundingRect(mask)
    below = np.s_[top + height + height // 20 :, left : left + width]
    return (photo[below], mask[below]) if len(mask[below]) >= height / 5 else None


def robustness(
    segmenter: Segmenter, samples: Sequence[Sample], surroundings: Sequence[np.ndarray] = ()
) -> dict[str, Metrics]:
    """Without `surroundings`, the clutter is generated, from other seeds than in training."""
    seeds = range(clutter.PICTURES, clutter.PICTURES + 8)
    surroundings = surroundings or [cv2.merge(list(clutter.clutter(seed))) for seed in seeds]
    changes: dict[str, Callable[[np.ndarray, np.ndarray], Pair | None]] = {
        "unchanged": lambda photo, mask: (photo, mask),
        "dark (x0.4)": partial(scaled, (0.4, 0.4, 0.4)),
        "bright (x2)": partial(scaled, (2, 2, 2)),
        "colour cast": partial(scaled, (1.25, 1, 0.7)),
        "motion blur (15 px)": shaken,
        "JPEG quality 25": compressed,
        "turned 40 degrees": turned,
        "tongue at 2% of a cluttered frame": partial(far_away, surroundings),
        "chin only, no tongue": chin_only,
    }
    rows: dict[str, list[Metrics]] = {}
    for sample in samples:
        original = shrunk(sample)
        for name, change in changes.items():
            if pair := change(*original):
                rows.setdefault(name, []).append(compare(segmenter.predict(pair[0]).mask, pair[1]))
    return {name: summarise(pd.DataFrame(scores)) for name, scores in rows.items()}


def shrunk(sample: Sample) -> Pair:
    assert sample.mask is not None
    photo = load_photo(sample.image, at_least=LONGEST_SIDE)
    size = np.rint(np.multiply(photo.size, min(1, LONGEST_SIDE / max(photo.size)))).astype(int)
    return (
        cv2.resize(photo.pixels, size.tolist(), interpolation=cv2.INTER_AREA),
        cv2.resize(read_mask(sample.mask), size.tolist(), interpolation=cv2.INTER_NEAREST_EXACT),
    )
