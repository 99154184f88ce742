"""Metrics as pure functions of masks and of pixel counts. Undefined ones are NaN."""

import math
from typing import Any

import cv2
import numpy as np
import pandas as pd

from tongueseg.data.dataset import IGNORED, TONGUE

BOUNDARY_TOLERANCE = 0.02  # of the tongue's size, the square root of its area

Metrics = dict[str, Any]


def compare(predicted: np.ndarray, label: np.ndarray) -> Metrics:
    """One photo's counts and scores, from a bool mask and a dataset's mask."""
    tongue, counted = label == TONGUE, label != IGNORED
    predicted = predicted & counted
    tp, area = np.count_nonzero(predicted & tongue), np.count_nonzero(tongue)
    fp, fn = np.count_nonzero(predicted) - tp, area - tp
    counts = {"tp": tp, "fp": fp, "fn": fn, "tn": np.count_nonzero(counted) - tp - fp - fn}
    scores = dict.fromkeys(("iou", "dice", "boundary_f", "hausdorff95"), math.nan)
    if area:
        scores |= {"iou": tp / (tp + fp + fn), "dice": 2 * tp / (2 * tp + fp + fn)}
        scores |= boundary_scores(predicted, tongue, counted)
    return counts | scores | {"tongue_share": area / label.size}


def boundary_scores(predicted: np.ndarray, tongue: np.ndarray, counted: np.ndarray) -> Metrics:
    """The boundary F-score, and the 95% Hausdorff distance in pixels."""
    if not predicted.any():
        return {"boundary_f": 0.0, "hausdorff95": math.hypot(*tongue.shape)}
    left, top, width, height = cv2.boundingRect((predicted | tongue).view(np.uint8))
    part = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
    # The edge of an ignored region is no edge of the tongue.
    ours, theirs = (rim(mask[part]) & ~rim(counted[part]) for mask in (predicted, tongue))
    if not (ours.any() and theirs.any()):
        return {}
    to_theirs, to_ours = distance_to(theirs)[ours], distance_to(ours)[theirs]
    tolerance = max(1.0, BOUNDARY_TOLERANCE * math.sqrt(np.count_nonzero(tongue)))
    precision, recall = (float(np.mean(each <= tolerance)) for each in (to_theirs, to_ours))
    return {
        "boundary_f": 2 * precision * recall / (precision + recall) if precision + recall else 0.0,
        "hausdorff95": max(float(np.percentile(each, 95)) for each in (to_theirs, to_ours)),
    }


def rim(mask: np.ndarray) -> np.ndarray:
    return mask & ~cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8)).view(bool)


def distance_to(pixels: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~pixels).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def summarise(photos: pd.DataFrame) -> Metrics:
    """The figures of a table of `compare` rows, ready for JSON: None stands for undefined."""
    iou = photos["iou"].dropna()
    without_tongue = photos[photos["iou"].isna()]
    tp, fp, fn, tn = (int(photos[count].sum()) for count in ("tp", "fp", "fn", "tn"))
    figures = {
        "iou": iou.mean(),
        "iou_std": iou.std(),
        "iou_worst5": iou.nsmallest(math.ceil(len(iou) / 20)).mean(),
        "dice": photos["dice"].mean(),
        "miou": (ratio(tp, tp + fp + fn) + ratio(tn, tn + fp + fn)) / 2,
        "pixel_accuracy": ratio(tp + tn, tp + fp + fn + tn),
        "mean_recall": (ratio(tp, tp + fn) + ratio(tn, tn + fp)) / 2,
        "boundary_f": photos["boundary_f"].mean(),
        "hausdorff95": photos["hausdorff95"].mean(),
        "false_alarm_rate": (without_tongue["fp"] > 0).mean(),
    }
    counts = {"photos": len(photos), "without_tongue": len(without_tongue)}
    return {name: defined(value) for name, value in figures.items()} | counts


def ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


def defined(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 6)
