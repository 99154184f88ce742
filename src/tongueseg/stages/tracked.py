"""Trainings whose curves show in MLflow as they go."""

import os
from collections.abc import Sequence

from tongueseg.data.dataset import Dataset
from tongueseg.registry.tracking import live_curves
from tongueseg.stages.fan_out import run_jobs
from tongueseg.stages.job import Job


def run_tracked(jobs: Sequence[Job], run_key: str) -> None:
    """`jobs` share their settings and dataset, and belong to the parent run with `run_key`."""
    if os.environ.get("RANK", "0") != "0":  # under torchrun, only the first process reports
        run_jobs(jobs, lambda job, point: None)
        return
    demo = Dataset.load(jobs[0].dataset).demo
    with live_curves(run_key, jobs[0].settings.shareable(), demo) as log:
        run_jobs(jobs, lambda job, point: log(job.stage, job.fold, point))
