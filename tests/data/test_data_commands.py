import csv
from pathlib import Path

import pytest
from typer import Typer
from typer.testing import CliRunner

from tongueseg.cli import data
from tongueseg.errors import TonguesegError


def run(line):
    app = Typer()
    app.command()(data.prepare)
    app.command()(data.split)
    assert CliRunner().invoke(app, line, catch_exceptions=False).exit_code == 0


def test_prepare_then_split(clinic):
    for seed in range(6):
        clinic.labelled(f"{seed}", seed, [clinic.shape("organ")])
    run("prepare in --out out --tongue-label organ")
    run("split out --out splits.csv --folds 2 --holdout 0")
    with Path("splits.csv").open(encoding="utf-8") as file:
        rows = {row["id"]: row["split"] for row in csv.DictReader(file)}
    assert sorted(rows.values()) == list("000111")
    with pytest.raises(TonguesegError, match=r"folds: .*2 or more"):
        run("split out --out splits.csv --folds 1")
