"""Augmented batches, each a pure function of the seed and the step."""

from collections.abc import Sequence
from dataclasses import dataclass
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

    def draw(self, pools: Sequence[Examples], step: int, stream: int = 0) -> Batch:
        """This process's share of a batch whose places take turns among `pools`."""
        size, examples, randoms = self.settings.batch, [], []
        for place in range(self.hardware.rank, size, self.hardware.processes):
            turn, pool = divmod(step * size + place, len(pools))
            epoch, position = divmod(turn, len(pools[pool]))
            shuffler = np.random.default_rng([*self.seed, stream, 0, pool, epoch])
            examples.append(pools[pool][int(shuffler.permutation(len(pools[pool]))[position])])
            randoms.append(np.random.default_rng([*self.seed, stream, 1, step, place]))
        return self.assemble(examples, randoms, self.settings.augmentation)

    def assemble(
        self, examples: Sequence[Example], randoms: Sequence[Generator], augmentation: str
    ) -> Batch:
        planes = []
        for example, random in zip(examples, randoms, strict=True):
            if augmentation == "strong":
                view = views.strong_view(example, self.framing, random)
                looks.shade_root(view, random)
                looks.spoil(view[:3], random)
            else:
                view = views.simple_view(example, self.framing, random, augmentation == "tife")
            planes.append(view)
        stacked = torch.from_numpy(np.stack(planes)).to(self.hardware.device)
        pixels, tongue, ignored = (part / 255 for part in stacked.split([3, 1, 1], dim=1))
        if augmentation == "strong":
            pixels = looks.relight(pixels, randoms)
        elif augmentation == "tife":
            pixels = looks.tife_gamma(pixels, randoms)
        return Batch(pixels, tongue, 1 - ignored, randoms)
