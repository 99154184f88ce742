"""The one training loop."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from tongueseg.errors import TonguesegError
from tongueseg.training.batches import Batches, Examples
from tongueseg.training.checkpoints import Checkpoint, Record
from tongueseg.training.losses import cross_entropy, dice
from tongueseg.training.objectives import Supervised
from tongueseg.training.optimizers import build_optimizers, learning_rate_factor

POINTS_A_CURVE = 25
SECONDS_BETWEEN_CHECKPOINTS = 20
VALIDATION_PHOTOS = 32

# Called after every step with the steps done, all the steps, and any new point of the curves.
Listener = Callable[[int, int, Record | None], None]


@dataclass(frozen=True)
class Plan:
    steps: int
    learning_rate: float
    checkpoint: Path
    fingerprint: str


def train(
    network: nn.Module, objective: Supervised, plan: Plan, validation: Examples, listen: Listener
) -> list[Record]:
    """Train in place and return the learning curves. Validation is drawn, and decides nothing."""
    batches, hardware = objective.batches, objective.batches.hardware
    optimizers = build_optimizers(network, batches.settings, hardware.bfloat16)
    modules = nn.ModuleDict({"network": network, "objective": objective.state})
    checkpoint = Checkpoint(plan.checkpoint, plan.fingerprint, modules, optimizers)
    first_step = checkpoint.restore()
    shared = hardware.share(network.train())
    steps_a_point = math.ceil(plan.steps / POINTS_A_CURVE)
    sums: Counter[str] = Counter()
    saved_at = time.monotonic()

    for step in range(first_step, plan.steps):
        terms = objective(shared, step) | objective.locating(network, step)
        loss = torch.stack(list(terms.values())).sum()
        if not loss.isfinite():
            raise TonguesegError(
                f"The loss became {loss.item()} at step {step}. Lower the learning_rate."
            )
        loss.backward()
        for optimizer in optimizers:
            rate = plan.learning_rate * learning_rate_factor(step, plan.steps)
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()

        done, point = step + 1, None
        sums.update({name: term.item() for name, term in (terms | {"loss": loss}).items()}, steps=1)
        if done % steps_a_point == 0 or done == plan.steps:
            count = sums.pop("steps")
            point = {"step": float(done)} | {name: value / count for name, value in sums.items()}
            unseen = validation_loss(network, batches, validation) if len(validation) else math.nan
            if math.isfinite(unseen):  # it can overflow while the norms lag behind the weights
                point["validation_loss"] = unseen
            checkpoint.history.append(point)
            sums.clear()
        if hardware.leads:
            if time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                checkpoint.save(done)
                saved_at = time.monotonic()
            listen(done, plan.steps, point)
    return checkpoint.history


@torch.no_grad()
def validation_loss(network: nn.Module, batches: Batches, examples: Examples) -> float:
    """Pool-Unet's Eq. 14."""
    chosen = range(min(len(examples), VALIDATION_PHOTOS))
    randoms = [np.random.default_rng(index) for index in chosen]
    batch = batches.simple([examples[index] for index in chosen], randoms)
    parts = batch.pixels.split(batches.settings.batch)
    logits = torch.cat([batches.hardware.logits(network.eval(), part) for part in parts])
    network.train()
    return sum(loss(logits, batch.tongue, batch.counted).item() for loss in (dice, cross_entropy))
