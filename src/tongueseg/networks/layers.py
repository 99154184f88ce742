"""What the networks share."""

from torch import Tensor
from torch.nn import functional


def resize_like(features: Tensor, other: Tensor) -> Tensor:
    if features.shape[-2:] == other.shape[-2:]:
        return features
    return functional.interpolate(features, other.shape[-2:], mode="bilinear")
