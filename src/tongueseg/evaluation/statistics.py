"""How far a mean over photos can be trusted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float  # the ends of the 95% interval
    high: float


def estimate(values: pd.Series, groups: pd.Series) -> Estimate | None:
    """A bootstrap over groups, since one patient's photos are not independent."""
    table = values.dropna().groupby(groups).agg(["sum", "count"]).to_numpy(float)
    if not len(table):
        return None
    random = np.random.default_rng(0)
    totals = np.array([random.choice(table, len(table)).sum(axis=0) for _ in range(RESAMPLES)])
    low, high = np.percentile(totals[:, 0] / totals[:, 1], [2.5, 97.5])
    return Estimate(float(values.mean()), float(low), float(high))


def iou_change(before: pd.DataFrame, after: pd.DataFrame) -> Estimate | None:
    """The paired change between two models' scores of the same photos, in the same order."""
    return estimate(after["iou"] - before["iou"], after["group"])
