"""A narrow residual U-Net of plain 3x3 convolutions, which CPUs run best."""

from itertools import pairwise

from torch import Tensor, nn

from tongueseg.networks.layers import resize_like
from tongueseg.networks.settings import ResidualSettings


def conv_norm(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs)
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = conv_norm(width, width)
        self.second = conv_norm(width, width)

    def forward(self, features: Tensor) -> Tensor:
        return (features + self.second(self.first(features).relu_())).relu_()


class Down(nn.Sequential):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(conv_norm(inputs, outputs, stride=2), nn.ReLU(True), Residual(outputs))


class Up(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.narrow = conv_norm(inputs, outputs, kernel=1)
        self.mix = conv_norm(outputs, outputs)

    def forward(self, features: Tensor, skip: Tensor) -> Tensor:
        return self.mix((resize_like(self.narrow(features), skip) + skip).relu_()).relu_()


class Compact(nn.Module):
    def __init__(self, settings: ResidualSettings) -> None:
        super().__init__()
        widths = settings.widths
        self.stem = nn.Sequential(conv_norm(3, widths[0], stride=2), nn.ReLU(True))
        self.downs = nn.ModuleList(Down(*pair) for pair in pairwise(widths))
        self.ups = nn.ModuleList(Up(*pair) for pair in pairwise(widths[:0:-1]))
        # Four logits a cell draw the outline at half size for the price of a quarter.
        self.head = nn.Sequential(nn.Conv2d(widths[1], 4, 3, padding=1), nn.PixelShuffle(2))

    def forward(self, pixels: Tensor) -> Tensor:
        skips = [self.stem(pixels)]
        for down in self.downs:
            skips.append(down(skips[-1]))
        features = skips.pop()
        for up in self.ups:
            features = up(features, skips.pop())
        return resize_like(self.head(features).float(), pixels)
