"""What each process of a shared training runs in a test. Processes import it by name."""

import os
from dataclasses import replace

from tongueseg.stages.tracked import run_tracked
from tongueseg.training import loop


def train_into_own_folder(jobs, run_key):
    """Shows who writes: each rank has its own folder, and a checkpoint is due at every step."""
    loop.SECONDS_BETWEEN_CHECKPOINTS = -1
    run_tracked([replace(job, out=job.out / os.environ["RANK"]) for job in jobs], run_key)
