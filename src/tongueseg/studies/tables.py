"""A study's results: tables, confidence intervals, one-way ANOVA and plots."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from tongueseg.errors import TonguesegError
from tongueseg.evaluation.metrics import summarise
from tongueseg.evaluation.plots import BLUE, as_png, new_figure
from tongueseg.evaluation.statistics import estimate
from tongueseg.files import write_bytes, write_text
from tongueseg.tables import write_csv


def anova(samples: Sequence[np.ndarray]) -> str:
    """One-way, as the Pool-Unet paper reports it. It needs repeats, and some spread among them."""
    if len(samples) < 2 or min(map(len, samples)) < 2 or not any(map(np.ptp, samples)):
        return "-"
    f, p = stats.f_oneway(*samples)
    return f"F({len(samples) - 1},{sum(map(len, samples)) - len(samples)})={f:.2f}, p={p:.2g}"


def write_tables(
    root: Path,
    photos: pd.DataFrame,
    timings: Mapping[str, np.ndarray],
    parameters: Mapping[str, int],
) -> Path:
    """`photos` has a row for each variant, seed and photo. The first variant is the baseline."""
    runs = pd.DataFrame(
        {"variant": variant, "seed": seed, **summarise(scores)}
        for (variant, seed), scores in photos.groupby(["variant", "seed"], sort=False)
    )
    by_photo = photos.pivot_table("iou", ["group", "id"], "variant").reset_index("group")
    miou = {name: each["miou"].to_numpy() for name, each in runs.groupby("variant", sort=False)}
    baseline, rows = next(iter(timings)), []
    for name, seeds in runs.groupby("variant", sort=False):
        iou = estimate(by_photo[name], by_photo["group"])
        change = estimate(by_photo[name] - by_photo[baseline], by_photo["group"])
        if not (iou and change):
            raise TonguesegError(f"The variant {name} has no unseen photo with a tongue to score.")
        pair = dict.fromkeys((baseline, str(name)))
        rows.append(
            {
                "variant": name,
                "iou": iou.mean,
                "iou_low": iou.low,
                "iou_high": iou.high,
                "change": change.mean,
                "change_low": change.low,
                "change_high": change.high,
                **seeds[["miou", "pixel_accuracy", "mean_recall"]].mean(),
                "seeds": len(seeds),
                "parameters": parameters[str(name)],
                "median_ms": float(np.median(timings[str(name)])),
                "miou_anova": anova([miou[each] for each in pair]),
                "latency_anova": anova([timings[each] for each in pair]),
            }
        )
    summary = pd.DataFrame(rows)
    write_csv(root / "runs.csv", runs.to_dict("records"))
    write_csv(root / "summary.csv", rows)
    write_bytes(root / "changes.png", plot_changes(summary))
    write_bytes(root / "accuracy-against-size.png", plot_sizes(summary))
    footer = (
        f"\nSeeds: {rows[0]['seeds']}. Photos: {len(by_photo)}. Intervals are 95%, over photos; "
        "ANOVA is against the first variant, over seeds or timings.\n"
        f"All variants together: mIoU {anova([*miou.values()])}; "
        f"latency {anova([*timings.values()])}.\n"
    )
    write_text(root / "summary.md", markdown(summary) + footer)
    return root / "summary.md"


def markdown(summary: pd.DataFrame) -> str:
    lines = [
        "| Variant | IoU | Change | mIoU | mIoU ANOVA | Parameters | ms | Latency ANOVA |",
        "|---" * 8 + "|",
    ]
    for row in summary.to_dict("records"):
        name = re.sub(r"[\\|<*_\[`]", r"\\\g<0>", row["variant"])
        lines.append(
            f"| {name} "
            f"| {100 * row['iou']:.2f} ({100 * row['iou_low']:.2f} to {100 * row['iou_high']:.2f}) "
            f"| {100 * row['change']:+.2f} "
            f"({100 * row['change_low']:+.2f} to {100 * row['change_high']:+.2f}) "
            f"| {100 * row['miou']:.2f} | {row['miou_anova']} | {row['parameters']:,} "
            f"| {row['median_ms']:.1f} | {row['latency_anova']} |"
        )
    return "\n".join(lines) + "\n"


def plot_changes(summary: pd.DataFrame) -> bytes:
    figure, (axes,) = new_figure(1, height=1 + 0.28 * len(summary))
    places = range(len(summary))
    axes.hlines(places, 100 * summary["change_low"], 100 * summary["change_high"], BLUE)
    axes.scatter(100 * summary["change"], places, color=BLUE)
    axes.axvline(0, color="k", lw=0.8)
    axes.set_yticks(places, summary["variant"], parse_math=False)
    axes.set(xlabel="change in IoU (points), with its 95% interval", ylim=(len(summary), -1))
    return as_png(figure)


def plot_sizes(summary: pd.DataFrame) -> bytes:
    figure, (axes,) = new_figure(1, height=5.5)
    millions, miou = summary["parameters"] / 1e6, 100 * summary["miou"]
    for number, (name, x, y) in enumerate(zip(summary["variant"], millions, miou, strict=True)):
        axes.scatter(x, y, marker="os^Dv"[number // 10 % 5], label=name.replace("$", r"\$"))
    axes.set(xlabel="parameters (millions)", ylabel="two-class mIoU (%)")
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    return as_png(figure)
