"""Whether a candidate may become champion. Both are scored and timed here and now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tongueseg.config import PromoteSettings
from tongueseg.data.dataset import Dataset, Sample
from tongueseg.data.splits import FINAL, Splits
from tongueseg.evaluation.latency import measure_latency
from tongueseg.evaluation.metrics import Metrics, summarise
from tongueseg.evaluation.scoring import score_photos
from tongueseg.evaluation.statistics import iou_change
from tongueseg.inference.segmenter import Segmenter
from tongueseg.lineage import unseen


@dataclass(frozen=True)
class Check:
    passed: bool
    text: str


@dataclass(frozen=True)
class Comparison:
    checks: list[Check]
    figures: dict[str, Metrics]  # of the `candidate` and, if there is one, the `champion`

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def compare_models(
    models: Mapping[str, Segmenter], dataset: Dataset, splits: Splits, rules: PromoteSettings
) -> Comparison:
    photos: Sequence[Sample] = splits.scored(dataset, FINAL)
    held_out = len(photos)
    for model in models.values():
        photos = unseen(model.card.trained_on, photos, splits.group)
    tongues = sum(bool(photo.tongue_share) for photo in photos)
    enough = Check(
        tongues >= rules.min_photos,
        f"{tongues} of {held_out} hold-out photos show a tongue and are new to "
        f"the {' and the '.join(models)}; promote.min_photos is {rules.min_photos}",
    )
    if not enough.passed:
        return Comparison([enough], {})

    scores = {name: score_photos(model, photos, splits.group) for name, model in models.items()}
    latency = measure_latency(models)
    figures = {name: summarise(scores[name]) | latency[name] for name in models}
    iou, taken = figures["candidate"]["iou"], figures["candidate"]["median_ms"]
    checks = [
        enough,
        Check(iou >= rules.min_iou, f"IoU is {iou:.4f}; promote.min_iou is {rules.min_iou}"),
        Check(
            taken <= rules.max_latency_ms,
            f"a photo takes {taken:.1f} ms; promote.max_latency_ms is {rules.max_latency_ms:g}",
        ),
    ]
    if "champion" in scores and (change := iou_change(scores["champion"], scores["candidate"])):
        checks.append(
            Check(
                change.low > -rules.margin,
                f"IoU differs from the champion's by {change.mean:+.4f} (95% interval "
                f"{change.low:+.4f} to {change.high:+.4f}); promote.margin is {rules.margin}",
            )
        )
    return Comparison(checks, figures)
