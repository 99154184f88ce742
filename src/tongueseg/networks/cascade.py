"""The default: a tiny network finds the tongue, so that a larger one need learn only close-ups."""

from torch import Tensor, nn

from tongueseg.networks.compact import Compact, Down, Up, conv_norm
from tongueseg.networks.layers import EvenExposure
from tongueseg.networks.settings import CascadeSettings


class LogExposure(EvenExposure):
    """The root is outlined in the dark of the mouth, where a logarithm keeps the contrast."""

    def forward(self, pixels: Tensor) -> Tensor:
        return (super().forward(pixels) + 1.1).log()


class Locator(nn.Module):
    """Logits at a quarter of the size, which is enough to place a close-up."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            *(EvenExposure(), conv_norm(3, 16, stride=2), nn.ReLU(True)),
            *(conv_norm(16, 32, stride=2), nn.ReLU(True), Down(32, 48)),
        )
        self.coarse = Down(48, 64)
        self.up = Up(64, 48)
        self.head = nn.Sequential(nn.Conv2d(48, 4, 3, padding=1), nn.PixelShuffle(2))

    def forward(self, pixels: Tensor) -> Tensor:
        features = self.fine(pixels)
        return self.head(self.up(self.coarse(features), features))


class Cascade(nn.Module):
    def __init__(self, settings: CascadeSettings) -> None:
        super().__init__()
        self.outliner = nn.Sequential(LogExposure(), Compact(settings))
        self.locator = Locator() if settings.locator_size else None

    def forward(self, pixels: Tensor) -> Tensor:
        return self.outliner(pixels)
