"""The report's figures."""

import io

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, RED = "#2166ac", "#b2182b"


def new_figure(columns: int, height: float = 2.9) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9, height), layout="constrained")
    panels = list(figure.subplots(1, columns, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure, panels


def as_png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=160)
    return buffer.getvalue()


def plot_curves(curves: pd.DataFrame) -> bytes:
    stages = curves.groupby("stage", sort=False)
    figure, panels = new_figure(len(stages))
    for axes, (stage, points) in zip(panels, stages, strict=True):
        for fold, line in points.groupby("fold"):
            final = fold == "final"
            label = "final model, training" if final else "folds, training"
            axes.plot(line["step"], line["loss"], "k" if final else BLUE, lw=1, label=label)
            if "validation_loss" in line and not final:
                axes.plot(line["step"], line["validation_loss"], RED, lw=1, label="folds, unseen")
        axes.set(title=stage, xlabel="step", ylabel="loss", yscale="log")
    handles, labels = panels[0].get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    panels[0].legend(once.values(), once.keys(), frameon=False)
    return as_png(figure)


def plot_scores(photos: pd.DataFrame) -> bytes:
    figure, (spread, by_size) = new_figure(2)
    spread.hist(100 * photos["iou"], bins=30, color=BLUE)
    spread.set(xlabel="IoU (%)", ylabel="photos")
    by_size.scatter(100 * photos["tongue_share"], 100 * photos["iou"], 10, BLUE, alpha=0.5)
    by_size.set(xlabel="tongue's share of the photo (%)", ylabel="IoU (%)")
    return as_png(figure)
