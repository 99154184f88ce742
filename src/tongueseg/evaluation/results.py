"""The evaluation folder: what `evaluate` leaves for the report and the registry."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from tongueseg.errors import require_format
from tongueseg.files import read_json, write_json

FORMAT = 1
OVERLAYS = "overlays"


@dataclass(frozen=True)
class Results:
    summary: dict[str, Any]
    photos: pd.DataFrame  # the chosen model's scores, a row a photo
    curves: pd.DataFrame  # a row a point, with its `stage`, `fold` and `step`

    def save(self, folder: Path) -> None:
        write_json(folder / "summary.json", {"format": FORMAT, **self.summary})
        tables = {"photos": self.photos, "curves": self.curves, "mean-curves": self.mean_curves()}
        for name, table in tables.items():
            table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        summary = read_json(folder / "summary.json")
        require_format(folder, summary.pop("format"), FORMAT)
        photos, curves = (
            pd.read_csv(folder / name, dtype=dict.fromkeys(("id", "group", "fold"), str))
            for name in ("photos.csv", "curves.csv")
        )
        return cls(summary, photos, curves)

    def mean_curves(self) -> pd.DataFrame:
        """The folds' average, or else the final model's, with the two stages end to end."""
        curves = self.curves.reindex(columns=["stage", "fold", "step", "loss", "validation_loss"])
        if curves["validation_loss"].notna().any():
            curves = curves.dropna()
        pretraining = curves["stage"] == "pretrain"
        curves.loc[~pretraining, "step"] += max(curves.loc[pretraining, "step"], default=0)
        point = curves.groupby(["stage", "fold"]).cumcount()
        means = curves.groupby(["stage", point], sort=False)[["step", "loss", "validation_loss"]]
        return means.mean()
