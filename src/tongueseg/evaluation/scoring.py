"""A model's scores on labelled photos, a row a photo."""

from collections.abc import Mapping, Sequence

import pandas as pd

from tongueseg.data.dataset import Sample, read_mask
from tongueseg.evaluation.metrics import Metrics, compare
from tongueseg.inference.segmenter import Segmenter
from tongueseg.progress import map_on_cores

NUMBERS = ["tp", "fp", "fn", "tn", "iou", "dice", "boundary_f", "hausdorff95", "tongue_share"]


def score_photos(
    segmenter: Segmenter, samples: Sequence[Sample], group: Mapping[str, str]
) -> pd.DataFrame:
    def score(sample: Sample) -> Metrics:
        assert sample.mask is not None
        prediction = segmenter.predict(sample.image)
        scores = compare(prediction.mask, read_mask(sample.mask))
        return scores | {"confidence": prediction.confidence}

    rows = map_on_cores(score, samples, "score")
    table = pd.DataFrame(rows, columns=[*NUMBERS, "confidence"], dtype=float)
    ids = [sample.id for sample in samples]
    table.insert(0, "id", pd.Series(ids, dtype=str))
    table.insert(1, "group", pd.Series([group[each] for each in ids], dtype=str))
    return table


def suspects(photos: pd.DataFrame, count: int) -> pd.DataFrame:
    """The labels most likely to be wrong: those that a confident model disagrees with.

    A label without a tongue may be unfinished work, so it comes first if the model sees one.
    """
    empty = photos["iou"].isna()
    agreement = photos["iou"].mask(empty, (photos["fp"] == 0).astype(float))
    return photos.loc[(photos["confidence"] - agreement).nlargest(count).index]
