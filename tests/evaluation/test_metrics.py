import numpy as np
import pandas as pd
import pytest

from tongueseg.evaluation.metrics import compare, summarise
from tongueseg.evaluation.scoring import suspects
from tongueseg.evaluation.statistics import estimate


def square(left, side=10, value=255):
    mask = np.zeros((20, 50), np.uint8)
    mask[5 : 5 + side, left : left + side] = value
    return mask


def test_figures_of_a_few_photos():
    nothing = square(0, value=0)
    pairs = [
        (square(5), square(5)),
        (square(10), square(5)),
        (square(5), nothing),
        (nothing, nothing),
    ]
    figures = summarise(pd.DataFrame(compare(mask > 0, label) for mask, label in pairs))
    tp, fp, fn, tn = 150, 150, 50, 3650
    expected = {
        "iou": (1 + 1 / 3) / 2,
        "iou_std": (2 / 3) / 2**0.5,
        "iou_worst5": 1 / 3,
        "dice": (1 + 0.5) / 2,
        "miou": (tp / 350 + tn / 3850) / 2,
        "pixel_accuracy": 3800 / 4000,
        "mean_recall": (tp / (tp + fn) + tn / (tn + fp)) / 2,
        "hausdorff95": (0 + 5) / 2,
        "false_alarm_rate": 0.5,
        "photos": 4,
        "without_tongue": 2,
    }
    assert {name: figures[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_boundary_scores():
    assert compare(square(6) > 0, square(5))["boundary_f"] == 1  # within a pixel
    assert compare(square(30) > 0, square(5))["boundary_f"] == 0
    missed = compare(square(0, value=0) > 0, square(5))
    assert (missed["iou"], missed["boundary_f"]) == (0, 0)


def test_ignored_pixels_count_for_nothing():
    label = square(5) | square(15, value=128)
    scores = compare((square(5) | square(12)) > 0, label)
    assert (scores["iou"], scores["hausdorff95"], scores["tn"]) == (1, 0, 800)


def test_the_interval_matches_theory_and_widens_for_repeated_patients():
    values = pd.Series(np.random.default_rng(0).normal(0.9, 0.05, 200))
    alone = estimate(values, pd.Series(range(200)))
    assert alone.high - alone.low == pytest.approx(2 * 1.96 * values.std() / 200**0.5, rel=0.1)
    repeated = values.repeat(4).reset_index()
    grouped = estimate(repeated[0], repeated["index"])
    assert grouped.high - grouped.low == pytest.approx(alone.high - alone.low)
    assert estimate(pd.Series([np.nan]), pd.Series([0])) is None


def test_suspects_are_confident_disagreements():
    photos = pd.DataFrame(
        [
            ("fine", 0.98, 0.98, 5),
            ("hard", 0.7, 0.72, 5),
            ("wrong", 0.8, 0.98, 5),
            ("unfinished", np.nan, 0.98, 900),
            ("rightly empty", np.nan, 0.9, 0),
        ],
        columns=["id", "iou", "confidence", "fp"],
    )
    assert list(suspects(photos, 2)["id"]) == ["unfinished", "wrong"]
