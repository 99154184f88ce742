"""One training of one fold: what `pretrain` and `finetune` have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch import nn

from tongueseg.card import ModelCard
from tongueseg.config import Settings
from tongueseg.data.dataset import Dataset, Sample
from tongueseg.data.splits import FINAL, Splits
from tongueseg.errors import TonguesegError
from tongueseg.files import digest
from tongueseg.fingerprints import code_fingerprint
from tongueseg.lineage import Seen, with_samples
from tongueseg.training.batches import Batches
from tongueseg.training.examples import CachedExamples
from tongueseg.training.hardware import Hardware
from tongueseg.training.loop import Listener, Plan, train
from tongueseg.training.objectives import Supervised
from tongueseg.training.settings import Phase
from tongueseg.training.trained import CHECKPOINT, Trained, is_finished, save_weights


@dataclass(frozen=True)
class Job:
    stage: str  # "pretrain" or "finetune"
    settings: Settings
    dataset: Path
    splits: Path
    fold: str  # a fold's number, or "final"
    out: Path
    cache: Path  # for decoded photos; jobs may share it
    pretrained: Path | None = None  # the folder that fine-tuning starts from


@dataclass(frozen=True)
class Start:
    """The weights that a training begins with, and where they come from."""

    network: nn.Module
    digest: str
    seen: Seen
    inherited: Seen
    demo: bool


class Training:
    def __init__(self, job: Job) -> None:
        self.job, self.settings = job, job.settings
        self.dataset, self.splits = Dataset.load(job.dataset), Splits.load(job.splits)
        self.labelled, self.unlabelled = self.splits.training(self.dataset, job.fold)
        self.phase: Phase = getattr(job.settings, job.stage)

    @cached_property
    def steps(self) -> int:
        training = self.settings.training
        steps = self.phase.steps(len(self.labelled), training.batch)
        steps = round(steps * (training.final_factor if self.job.fold == FINAL else 1))
        return min(steps, self.settings.demo.max_steps) if self.dataset.demo else steps

    def examples(self, samples: Sequence[Sample]) -> CachedExamples:
        # In order of content, so that renaming files changes nothing.
        ordered = sorted(samples, key=lambda sample: sample.id)
        return CachedExamples(ordered, self.settings.network, self.job.cache)

    def run(
        self,
        start: Start,
        samples: Sequence[Sample],
        objective: Callable[[Batches, nn.Module], Supervised],
        listen: Listener,
    ) -> None:
        """Train on `samples` into the job's folder, unless it already holds this very result."""
        job, settings = self.job, self.settings
        card = ModelCard(
            settings.network.model_dump(mode="json"),
            demo=self.dataset.demo or start.demo,
            trained_on=with_samples(start.seen, samples, self.splits.group),
        )
        fingerprint = digest(
            [
                code_fingerprint(job.stage),
                settings.training.model_dump(exclude={"start_from", "final_factor"}),
                self.phase.model_dump(exclude={"schedule"}),
                [job.fold, self.steps, start.digest, card.to_metadata()],
                sorted((sample.id, sample.mask_fingerprint) for sample in samples),
            ]
        )
        if is_finished(job.out, fingerprint):
            return
        hardware = Hardware.detect(settings.training.precision)
        if settings.training.batch < hardware.processes:
            raise TonguesegError(f"training.batch must be {hardware.processes} or more, one a GPU.")
        seed = (settings.training.seed, int(digest([job.stage, job.fold]), 16))
        batches = Batches(settings.training, settings.network, hardware, seed, self.steps)
        network = hardware.place(start.network)
        plan = Plan(self.steps, self.phase.learning_rate, job.out / CHECKPOINT, fingerprint)
        validation = [] if job.fold == FINAL else self.splits.scored(self.dataset, job.fold)
        try:
            history = train(
                network, objective(batches, network), plan, self.examples(validation), listen
            )
        except torch.OutOfMemoryError:
            raise TonguesegError(
                "The GPU ran out of memory. Lower training.batch or network.size."
            ) from None
        if hardware.leads:
            weights = save_weights(job.out, network, card)
            Trained(job.fold, fingerprint, weights, history, start.inherited).save(job.out)
            plan.checkpoint.unlink(missing_ok=True)
