"""One offline HTML page that a clinician and an engineer can both judge a model from."""

import base64
import math
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import jinja2
import pandas as pd

from tongueseg.data.dataset import Dataset, Sample
from tongueseg.data.splits import FINAL
from tongueseg.evaluation.metrics import BOUNDARY_TOLERANCE, summarise
from tongueseg.evaluation.plots import plot_curves, plot_scores
from tongueseg.evaluation.results import OVERLAYS, Results
from tongueseg.evaluation.statistics import estimate

GOOD_IOU, USABLE_IOU, POOR_PHOTO_IOU = 0.95, 0.90, 0.90
SIZE_BINS = {"under 5%": 0.05, "5 to 20%": 0.2, "20 to 35%": 0.35, "35 to 50%": 0.5, "over 50%": 1}
LONGEST_LIST = 100


def render_report(
    evaluation: Path, dataset: Dataset, costs: Mapping[str, object], with_names: bool
) -> str:
    """Without `with_names`, photos go by their ids and sources by numbers."""
    results = Results.load(evaluation)
    origins = dict.fromkeys(sample.origin for sample in dataset.samples)
    called = {name: name if with_names else f"source {n}" for n, name in enumerate(origins, 1)}
    names = {each.id: short_name(each) if with_names else each.id for each in dataset.samples}
    photos = results.photos.assign(
        name=results.photos["id"].map(names),
        origin=results.photos["id"].map({each.id: called[each.origin] for each in dataset.samples}),
        size=pd.cut(results.photos["tongue_share"], [0, *SIZE_BINS.values()], labels=[*SIZE_BINS]),
    )
    held_out = photos["fold"] == FINAL
    scored = photos.dropna(subset="iou")

    def cards(kind: str) -> list[dict[str, Any]]:
        return [
            {**photos[photos["id"] == each].iloc[0], "picture": overlay(evaluation, each)}
            for each in results.summary[kind]
        ]

    return template().render(
        summary=results.summary,
        costs=costs,
        verdict=verdict(scored),
        poor_photos=int((scored["iou"] < POOR_PHOTO_IOU).sum()),
        scored_photos=len(scored),
        overall=rows({"out of fold": photos[~held_out], "hold-out": photos[held_out]}),
        folds=rows({f"fold {fold}": part for fold, part in photos[~held_out].groupby("fold")}),
        sources=rows(dict(list(photos.groupby("origin")))),
        sizes=rows(dict(list(photos.groupby("size", observed=True)))),
        scores_plot=data_uri(plot_scores(scored), "png") if len(scored) else None,
        curves_plot=data_uri(plot_curves(results.curves), "png") if len(results.curves) else None,
        worst=cards("worst"),
        suspects=cards("suspects"),
        empty_labels=[names[each.id] for each in dataset.labelled if not each.tongue_share],
        dataset=dataset,
        longest_list=LONGEST_LIST,
        poor_photo_iou=POOR_PHOTO_IOU,
        boundary_tolerance=BOUNDARY_TOLERANCE,
    )


def short_name(sample: Sample) -> str:
    """The photo's path from its source folder's name on."""
    return sample.source.removeprefix(f"{PurePosixPath(sample.origin).parent}/")


def verdict(scored: pd.DataFrame) -> dict[str, Any]:
    iou = estimate(scored["iou"], scored["group"])
    if iou is None:
        return {"grade": "poor", "text": "Not judged: no unseen photo with a tongue was scored."}
    if iou.low >= GOOD_IOU:
        grade, text = "good", "The outlines closely match your labels."
    elif iou.low >= USABLE_IOU:
        grade, text = "fair", "The outlines mostly match your labels. Look at the worst photos."
    else:
        grade, text = "poor", "The outlines often differ from your labels. Do not rely on them yet."
    return {"grade": grade, "text": text, "iou": iou}


def rows(parts: Mapping[Any, pd.DataFrame]) -> list[dict[str, Any]]:
    return [
        summarise(part) | {"name": name, "interval": estimate(part["iou"], part["group"])}
        for name, part in parts.items()
        if len(part)
    ]


def overlay(evaluation: Path, photo_id: str) -> str | None:
    path = evaluation / OVERLAYS / f"{photo_id}.jpg"
    return data_uri(path.read_bytes(), "jpeg") if path.exists() else None


def data_uri(picture: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def percent(share: float | None, style: str = ".1f") -> str:
    return "–" if share is None or math.isnan(share) else format(100 * share, style)


def template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["percent"] = percent
    return environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
