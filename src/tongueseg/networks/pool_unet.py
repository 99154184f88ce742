"""Pool-Unet (Li, Sheng et al., IEICE Trans. Fundamentals E107-A(10), 2024), section 2.1."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from tongueseg.networks.settings import PoolUnetSettings

PATCH = 4


def norm(width: int) -> nn.Module:
    """PoolFormer's modified layer norm, over channels and positions together."""
    return nn.GroupNorm(1, width)


class Pooling(nn.Module):
    """Eq. 3, less its input as in PoolFormer: the block's residual adds that back."""

    def __init__(self) -> None:
        super().__init__()
        self.average = nn.AvgPool2d(3, stride=1, padding=1, count_include_pad=False)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.average(tokens) - tokens


class PoolFormerBlock(nn.Module):
    def __init__(self, width: int, mlp_ratio: float) -> None:
        super().__init__()
        hidden = max(1, round(width * mlp_ratio))
        self.mix_tokens = nn.Sequential(norm(width), Pooling())
        self.mix_channels = nn.Sequential(
            norm(width), nn.Conv2d(width, hidden, 1), nn.GELU(), nn.Conv2d(hidden, width, 1)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.mix_tokens(tokens)  # Eq. 1
        return tokens + self.mix_channels(tokens)  # Eq. 2


def blocks(width: int, depth: int, mlp_ratio: float) -> nn.Sequential:
    return nn.Sequential(*(PoolFormerBlock(width, mlp_ratio) for _ in range(depth)))


def patch_embedding(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    """Overlapping patches: 7x7 at stride 4 and 3x3 at stride 2."""
    convolution = nn.Conv2d(inputs, outputs, 2 * stride - 1, stride, padding=stride - 1)
    return nn.Sequential(convolution, norm(outputs))


def patch_expanding(inputs: int, outputs: int, scale: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs * scale**2, 1), nn.PixelShuffle(scale))


def trim_like(features: Tensor, other: Tensor) -> Tensor:
    """Odd sides round up on the way down, so expanding may overshoot."""
    return features[..., : other.shape[-2], : other.shape[-1]]


class DecoderStage(nn.Module):
    def __init__(self, inputs: int, width: int, depth: int, mlp_ratio: float, skip: bool) -> None:
        super().__init__()
        self.expand = nn.Sequential(patch_expanding(inputs, width, 2), norm(width))
        self.join = nn.Conv2d(2 * width, width, 1) if skip else None
        self.blocks = blocks(width, depth, mlp_ratio)

    def forward(self, tokens: Tensor, skip: Tensor) -> Tensor:
        tokens = trim_like(self.expand(tokens), skip)
        if self.join is not None:
            tokens = self.join(torch.cat([tokens, skip], dim=1))
        return self.blocks(tokens)


class PoolUnet(nn.Module):
    def __init__(self, settings: PoolUnetSettings) -> None:
        super().__init__()
        widths, ratio = settings.widths, settings.mlp_ratio
        depths = (*settings.depths, settings.bottleneck)
        self.encoder = nn.ModuleList(
            nn.Sequential(patch_embedding(inputs, width, stride), blocks(width, depth, ratio))
            for (inputs, width), stride, depth in zip(
                pairwise((3, *widths)), (PATCH, 2, 2, 2), depths, strict=True
            )
        )
        # Skips are added from the deepest up, as in Swin-Unet.
        self.decoder = nn.ModuleList(
            DecoderStage(widths[level + 1], widths[level], depths[level], ratio, n < settings.skips)
            for n, level in enumerate((2, 1, 0))
        )
        # The last expansion and the projection are both linear, so they are one layer.
        self.head = nn.Sequential(norm(widths[0]), patch_expanding(widths[0], 1, PATCH))

    def forward(self, pixels: Tensor) -> Tensor:
        skips = [pixels]
        for stage in self.encoder:
            skips.append(stage(skips[-1]))
        tokens = skips.pop()
        for stage in self.decoder:
            tokens = stage(tokens, skips.pop())
        return trim_like(self.head(tokens).float(), pixels)
