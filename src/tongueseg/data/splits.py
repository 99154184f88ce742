"""The splits file: each photo's group, and whether it is held out or in which fold."""

import csv
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from tongueseg.data.copies import LIKENESS
from tongueseg.data.dataset import Dataset, Sample
from tongueseg.errors import TonguesegError, require_format
from tongueseg.tables import read_csv, write_csv

FORMAT = 1
FINAL = "final"
HOLDOUT = "holdout"
NEVER_SCORED = "train"  # the split of unlabelled groups, and of all others when there are no folds


@dataclass(frozen=True, slots=True)
class Assignment:
    id: str
    group: str
    split: str
    labelled: bool
    likeness: str  # by which a later split knows the photo, even if it has been re-saved


@dataclass(frozen=True)
class Splits:
    assignments: list[Assignment]
    holdout_rule: str  # the setting that chose the hold-out

    @cached_property
    def group(self) -> dict[str, str]:
        return {row.id: row.group for row in self.assignments}

    @cached_property
    def split(self) -> dict[str, str]:
        return {row.id: row.split for row in self.assignments}

    @property
    def folds(self) -> list[str]:
        return sorted(set(self.split.values()) - {HOLDOUT, NEVER_SCORED}, key=int)

    def training(self, dataset: Dataset, fold: str) -> tuple[list[Sample], list[Sample]]:
        """The labelled and the unlabelled photos that the model of a fold, or FINAL, may see."""
        self._check(dataset, fold)
        allowed = [s for s in dataset.samples if self.split[s.id] not in (HOLDOUT, fold)]
        return [s for s in allowed if s.mask], [s for s in allowed if not s.mask]

    def scored(self, dataset: Dataset, fold: str) -> list[Sample]:
        """A fold's labelled photos, or for FINAL the hold-out's."""
        self._check(dataset, fold)
        split = HOLDOUT if fold == FINAL else fold
        return [sample for sample in dataset.labelled if self.split[sample.id] == split]

    def _check(self, dataset: Dataset, fold: str) -> None:
        if fold not in (folds := [*self.folds, FINAL]):
            raise TonguesegError(f"There is no fold {fold!r}. Choose from {', '.join(folds)}.")
        mine = {(row.id, row.labelled) for row in self.assignments}
        if mine != {(sample.id, bool(sample.mask)) for sample in dataset.samples}:
            raise TonguesegError(f"The splits are not those of {dataset.root}. Split it again.")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            rows = read_csv(path)
            require_format(f"The splits file {path}", int(rows[0]["format"]), FORMAT)
            return cls([_assignment(row) for row in rows], rows[0]["holdout_rule"])
        except (LookupError, ValueError, csv.Error) as error:
            raise TonguesegError(
                f"{path} is not a splits file, or is damaged. Restore it, or move it away to "
                "draw the splits afresh."
            ) from error

    def save(self, path: Path) -> None:
        shared = {"holdout_rule": self.holdout_rule, "format": FORMAT}
        write_csv(path, (asdict(row) | shared for row in self.assignments), bom=False)


def _assignment(row: dict[str, str]) -> Assignment:
    known_split = row["split"] in (HOLDOUT, NEVER_SCORED) or row["split"].isdecimal()
    if not (known_split and row["format"] and LIKENESS.fullmatch(row["likeness"])):
        raise ValueError(row)
    labelled = row["labelled"].lower() == "true"
    return Assignment(row["id"], row["group"], row["split"], labelled, row["likeness"])
