"""The papers' networks against the original U-Net, side by side in ONNX Runtime at 512x512.

python benchmarks/paper_speed.py
"""

from functools import partial
from itertools import pairwise

import numpy as np
import torch
from shared import print_heading, print_machine, print_row, spread
from torch import Tensor, nn

from tongueseg.card import ModelCard
from tongueseg.evaluation.latency import time_in_turns
from tongueseg.inference.model_file import open_model
from tongueseg.networks.catalog import build_network, count_parameters
from tongueseg.networks.settings import CompactSettings, PoolUnetSettings, TifeSettings
from tongueseg.training.onnx_file import to_onnx

SIZE = 512


def two_convolutions(inputs: int, outputs: int) -> nn.Sequential:
    first, second = (nn.Conv2d(width, outputs, 3, padding=1) for width in (inputs, outputs))
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU())


class Unet(nn.Module):
    """Ronneberger et al., 2015, with padding."""

    def __init__(self, widths: tuple[int, ...] = (64, 128, 256, 512, 1024)) -> None:
        super().__init__()
        self.downs = nn.ModuleList(two_convolutions(*pair) for pair in pairwise((3, *widths)))
        self.ups = nn.ModuleList(nn.ConvTranspose2d(*pair, 2, 2) for pair in pairwise(widths[::-1]))
        self.joins = nn.ModuleList(two_convolutions(*pair) for pair in pairwise(widths[::-1]))
        self.head = nn.Conv2d(widths[0], 1, 1)

    def forward(self, pixels: Tensor) -> Tensor:
        skips = [self.downs[0](pixels)]
        for down in self.downs[1:]:
            skips.append(down(nn.functional.max_pool2d(skips[-1], 2)))
        features = skips.pop()
        for up, join in zip(self.ups, self.joins, strict=True):
            features = join(torch.cat([up(features), skips.pop()], dim=1))
        return self.head(features)


def main() -> None:
    print_machine()
    kinds = (PoolUnetSettings(), TifeSettings(), CompactSettings())
    networks = {"U-Net": Unet()} | {kind.name: build_network(kind) for kind in kinds}
    # Speed does not depend on the weights. All are wrapped alike, without the close-up pass.
    card = ModelCard(CompactSettings(size=SIZE, crop=False).model_dump(), False, {})
    photo = np.random.default_rng(0).integers(256, size=(SIZE, SIZE, 3), dtype=np.uint8)
    calls = {
        name: partial(open_model(to_onnx(network, card), name)[0].run, None, {"photo": photo})
        for name, network in networks.items()
    }
    turns = {name: np.median(ms, axis=1) for name, ms in time_in_turns(calls, turns=4).items()}
    print_heading("Network", "Parameters", "ms (10th to 90th)", "Times as fast as U-Net")
    for name, ms in turns.items():
        parameters = f"{count_parameters(networks[name]):,}"
        print_row(name, parameters, spread(ms), spread(turns["U-Net"] / ms))


if __name__ == "__main__":
    main()
