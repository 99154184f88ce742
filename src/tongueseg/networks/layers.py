"""What the networks share."""

from torch import Tensor, nn
from torch.nn import functional


class EvenExposure(nn.Module):
    """Divide by the mean brightness. Not by each channel's: a red wall would turn a face grey."""

    def forward(self, pixels: Tensor) -> Tensor:
        return pixels / (pixels.mean(dim=(1, 2, 3), keepdim=True) + 0.01) - 1


def resize_like(features: Tensor, other: Tensor) -> Tensor:
    if features.shape[-2:] == other.shape[-2:]:
        return features
    return functional.interpolate(features, other.shape[-2:], mode="bilinear")
