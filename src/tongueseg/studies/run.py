"""Training and scoring every variant and seed of a study. Finished trainings are kept."""

import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tongueseg import project
from tongueseg.config import Settings
from tongueseg.data.dataset import Dataset
from tongueseg.data.splits import Splits
from tongueseg.errors import TonguesegError
from tongueseg.evaluation.latency import time_models
from tongueseg.evaluation.metrics import summarise
from tongueseg.files import digest
from tongueseg.inference.segmenter import Segmenter
from tongueseg.networks.catalog import build_network, count_parameters
from tongueseg.registry.store import connected
from tongueseg.registry.tracking import Runs
from tongueseg.stages.evaluate import Judge
from tongueseg.stages.fan_out import run_jobs
from tongueseg.stages.job import Job
from tongueseg.stages.local import alone_in_project
from tongueseg.studies.design import Study
from tongueseg.studies.tables import write_tables
from tongueseg.training.onnx_file import to_onnx
from tongueseg.training.trained import Trained, load_weights

PHASES = ("pretrain", "finetune")


@dataclass(frozen=True)
class Trial:
    variant: str
    settings: Settings
    folds: list[str]
    root: Path

    def folder(self, stage: str, fold: str) -> Path:
        """Named by its settings, so variants that differ only in fine-tuning share pretraining."""
        sections = {"network", "training", "pretrain", stage}
        name = digest([self.settings.model_dump(mode="json", include=sections), fold])
        return self.root / stage / name

    def job(self, stage: str, fold: str) -> Job:
        out, pretrained = self.folder(stage, fold), self.folder("pretrain", fold)
        data = project.DATASET, project.SPLITS
        return Job(stage, self.settings, *data, fold, out, project.CACHE, pretrained)


def run_study(study: Study) -> Path:
    """Scores on the project's folds, never on its hold-out. Returns the summary's path."""
    variants = study.resolve(Settings.load(project.PARAMS))
    if subprocess.call([sys.executable, "-m", "dvc", "repro", "split"]):
        raise TonguesegError("The dataset could not be prepared and split.")
    judge = Judge(Dataset.load(project.DATASET), Splits.load(project.SPLITS))
    if len(judge.splits.folds) < study.folds:
        raise TonguesegError(f"The study scores on {study.folds} fold(s). Raise split.folds.")
    root, folds = Path("studies", study.name), judge.splits.folds[: study.folds]
    trials = [
        Trial(name, each.changed({"training.seed": each.training.seed + seed}), folds, root)
        for name, each in variants.items()
        for seed in range(study.seeds)
    ]
    with alone_in_project():
        for stage in PHASES:
            jobs = [trial.job(stage, fold) for trial in trials for fold in folds]
            run_jobs(list({job.out: job for job in jobs}.values()), lambda job, point: None)
        scores = [score(trial, judge) for trial in trials]
        parameters = {
            name: count_parameters(build_network(each.network)) for name, each in variants.items()
        }
        summary = write_tables(root, pd.concat(scores), time_variants(trials), parameters)
        for trial, photos in zip(trials, scores, strict=True):
            log_trial(study, trial, photos, judge.dataset.demo)
    return summary


def score(trial: Trial, judge: Judge) -> pd.DataFrame:
    photos = judge.score_unseen({fold: trial.folder("finetune", fold) for fold in trial.folds})
    return photos.assign(variant=trial.variant, seed=trial.settings.training.seed)


def time_variants(trials: Iterable[Trial]) -> dict[str, np.ndarray]:
    """Each network is exported once, and each variant timed on its own."""
    by_network, by_variant = {}, {}
    for trial in trials:
        if (network := trial.settings.network) not in by_network:
            weights = load_weights(trial.folder("finetune", trial.folds[0]))
            by_network[network] = Segmenter.from_bytes(to_onnx(*weights))
        by_variant[trial.variant] = by_network[network]
    return {name: np.median(taken, axis=1) for name, taken in time_models(by_variant, 10).items()}


def log_trial(study: Study, trial: Trial, photos: pd.DataFrame, demo: bool) -> None:
    trained = {
        (stage, fold): Trained.load(trial.folder(stage, fold))
        for stage in PHASES
        for fold in trial.folds
    }
    name, settings = f"{trial.variant}, seed {trial.settings.training.seed}", trial.settings
    key = digest([name, settings.shareable(), [each.fingerprint for each in trained.values()]])
    with connected(create=True) as client:
        runs = Runs(client, key, experiment=f"study {study.name}")
        parent = runs.open(settings.shareable(), demo, name)
        for (stage, fold), each in trained.items():
            runs.log_curve(stage, fold, each.history)
        runs.log_figures(parent, {"cv": summarise(photos)})
        runs.close("FINISHED")
