"""Augmented batches, each a pure function of the seed and the step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from tongueseg.networks.settings import Framing
from tongueseg.training import looks, views
from tongueseg.training.examples import Example
from tongueseg.training.hardware import Hardware
from tongueseg.training.settings import TrainingSettings

OVERVIEW_STREAM = 3
MILDEST, RISING_STEPS = 0.2, 500


def strength_at(step: int, steps: int) -> float:
    """Augmentation rises once the basics are learnt, and fades to fit the photos as they are."""
    return MILDEST + (1 - MILDEST) * min(step / RISING_STEPS, 1) * (1 - step / steps)


class Examples(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Example: ...


@dataclass(frozen=True)
class Batch:
    pixels: Tensor  # N x 3 x H x W, from 0 to 1
    tongue: Tensor  # N x 1 x H x W: how much of each pixel is tongue
    counted: Tensor  # N x 1 x H x W: 0 where the label says to ignore
    randoms: Sequence[Generator]  # one a photo, for whatever else is drawn for it


@dataclass(frozen=True)
class Batches:
    settings: TrainingSettings
    framing: Framing
    hardware: Hardware
    seed: tuple[int, ...]
    steps: int

    def draw(self, pools: Sequence[Examples], step: int, stream: int = 0) -> Batch:
        """This process's share of a batch whose places take turns among `pools`."""
        examples, randoms = self.choose(pools, step, stream)
        if self.settings.augmentation != "strong":
            return self.simple(examples, randoms, tife=self.settings.augmentation == "tife")
        shots, strength = views.shots_for(self.framing), strength_at(step, self.steps)
        return self.strong(examples, randoms, shots, self.framing.size, strength)

    def overviews(self, pools: Sequence[Examples], step: int, size: int) -> Batch:
        """For the locator, whose augmentation never fades: it needs no precision."""
        examples, randoms = self.choose(pools, step, OVERVIEW_STREAM)
        return self.strong(examples, randoms, views.OVERVIEWS, size, strength=1)

    def choose(
        self, pools: Sequence[Examples], step: int, stream: int
    ) -> tuple[list[Example], list[Generator]]:
        size, examples, randoms = self.settings.batch, [], []
        for place in range(self.hardware.rank, size, self.hardware.processes):
            turn, pool = divmod(step * size + place, len(pools))
            epoch, position = divmod(turn, len(pools[pool]))
            shuffler = np.random.default_rng([*self.seed, stream, 0, pool, epoch])
            examples.append(pools[pool][int(shuffler.permutation(len(pools[pool]))[position])])
            randoms.append(np.random.default_rng([*self.seed, stream, 1, step, place]))
        return examples, randoms

    def strong(
        self,
        examples: Sequence[Example],
        randoms: Sequence[Generator],
        shots: views.Shots,
        size: int,
        strength: float,
    ) -> Batch:
        planes = []
        for example, random in zip(examples, randoms, strict=True):
            planes.append(view := views.strong_view(example, shots, size, random, strength))
            looks.shade_root(view, random)
            if random.random() < strength:
                looks.furrow(view, random)
                looks.spoil(view[:3], random)
        batch = self.stack(planes, randoms)
        return replace(batch, pixels=looks.relight(batch.pixels, randoms, strength))

    def simple(
        self, examples: Sequence[Example], randoms: Sequence[Generator], tife: bool = False
    ) -> Batch:
        planes = [
            views.simple_view(example, self.framing, random, tife)
            for example, random in zip(examples, randoms, strict=True)
        ]
        batch = self.stack(planes, randoms)
        return replace(batch, pixels=looks.tife_gamma(batch.pixels, randoms)) if tife else batch

    def stack(self, planes: Sequence[np.ndarray], randoms: Sequence[Generator]) -> Batch:
        stacked = torch.from_numpy(np.stack(planes)).to(self.hardware.device)
        pixels, tongue, ignored = (part / 255 for part in stacked.split([3, 1, 1], dim=1))
        return Batch(pixels, tongue, 1 - ignored, randoms)
