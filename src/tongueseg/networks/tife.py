"""The TIFE network (Li et al., "Automatic Tongue Image Segmentation For Real-Time Remote
Diagnosis", BIBM 2019), section III."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from tongueseg.networks.layers import resize_like
from tongueseg.networks.settings import TifeSettings

STEM_WIDTH = 16
DECODER_WIDTH = 32
EXPANSION = 2
CONTEXT_RATES = (2, 4, 6)
# Stride and dilation of the six blocks, for each output stride. The stem has stride 2.
BLOCKS = {
    8: ((2, 1), (1, 1), (2, 1), (1, 2), (1, 2), (1, 4)),
    16: ((2, 1), (1, 1), (2, 1), (1, 2), (2, 1), (1, 2)),
}


def finished(convolution: nn.Conv2d, settings: TifeSettings) -> nn.Sequential:
    """A convolution with its norm and activation."""
    width = convolution.out_channels
    return nn.Sequential(
        convolution,
        nn.GroupNorm(4, width) if settings.norm == "group" else nn.BatchNorm2d(width),
        nn.PReLU() if settings.activation == "prelu" else nn.ReLU(True),
    )


def pointwise(inputs: int, outputs: int, settings: TifeSettings) -> nn.Sequential:
    return finished(nn.Conv2d(inputs, outputs, 1, bias=False), settings)


def dilated_separable(
    inputs: int, outputs: int, stride: int, rate: int, settings: TifeSettings
) -> nn.Sequential:
    """Fig. 2c: a pointwise convolution, then a dilated depthwise one."""
    depthwise = nn.Conv2d(outputs, outputs, 3, stride, rate, rate, groups=outputs, bias=False)
    return nn.Sequential(pointwise(inputs, outputs, settings), finished(depthwise, settings))


class Block(nn.Module):
    """Fig. 3. The last pointwise convolution has no norm or activation."""

    def __init__(
        self, inputs: int, outputs: int, stride: int, rate: int, settings: TifeSettings
    ) -> None:
        super().__init__()
        hidden = inputs * EXPANSION
        self.body = nn.Sequential(
            dilated_separable(inputs, hidden, stride, rate, settings), nn.Conv2d(hidden, outputs, 1)
        )
        self.shortcut = nn.Conv2d(inputs, outputs, 1, stride, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        return self.body(features) + self.shortcut(features)


class Context(nn.Module):
    """ASPP: one 1x1 convolution, three dilated 3x3 ones and global pooling, side by side."""

    def __init__(self, width: int, settings: TifeSettings) -> None:
        super().__init__()
        narrow = width // 2
        self.branches = nn.ModuleList(
            [pointwise(width, narrow, settings)]
            + [dilated_separable(width, narrow, 1, rate, settings) for rate in CONTEXT_RATES]
        )
        # No norm here: one value a channel leaves nothing to normalise at batch size 1.
        self.pooled = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(width, narrow, 1), nn.ReLU())
        self.merge = pointwise(5 * narrow, width, settings)

    def forward(self, features: Tensor) -> Tensor:
        local = [branch(features) for branch in self.branches]
        return self.merge(torch.cat([*local, self.pooled(features).expand_as(local[0])], dim=1))


class Decoder(nn.Module):
    """Upsample, concatenate and convolve 1x1, computed as the equal sum of one 1x1 convolution
    an input, each at its own smaller size."""

    def __init__(self, widths: list[int], settings: TifeSettings) -> None:
        super().__init__()
        self.narrow = nn.ModuleList(nn.Conv2d(width, DECODER_WIDTH, 1) for width in widths)
        self.refine = nn.Sequential(
            finished(nn.Conv2d(DECODER_WIDTH, DECODER_WIDTH, 3, padding=1, bias=False), settings),
            finished(nn.Conv2d(DECODER_WIDTH, DECODER_WIDTH, 3, padding=1, bias=False), settings),
        )

    def forward(self, deepest_first: list[Tensor]) -> Tensor:
        fused, *rest = (conv(x) for conv, x in zip(self.narrow, deepest_first, strict=True))
        for features in rest:
            fused = resize_like(fused, features) + features
        return self.refine(fused)


class Tife(nn.Module):
    def __init__(self, settings: TifeSettings) -> None:
        super().__init__()
        widths = settings.widths
        self.stem = finished(nn.Conv2d(3, STEM_WIDTH, 3, 2, 1, bias=False), settings)
        self.blocks = nn.ModuleList(
            Block(inputs, outputs, stride, rate, settings)
            for (inputs, outputs), (stride, rate) in zip(
                pairwise((STEM_WIDTH, *widths)), BLOCKS[settings.output_stride], strict=True
            )
        )
        self.context = Context(widths[-1], settings) if settings.context else nn.Identity()
        self.fused = sorted(set(settings.fused_blocks), reverse=True)
        fused_widths = [widths[-1], *(widths[block - 1] for block in self.fused)]
        self.decoder = Decoder(fused_widths, settings) if settings.decoder else None
        self.head = nn.Conv2d(DECODER_WIDTH if settings.decoder else widths[-1], 2, 1)

    def forward(self, pixels: Tensor) -> Tensor:
        outputs = [self.stem(pixels)]
        for block in self.blocks:
            outputs.append(block(outputs[-1]))
        features = self.context(outputs[-1])
        if self.decoder is not None:
            features = self.decoder([features, *(outputs[block] for block in self.fused)])
        # Eq. 2: a two-class softmax is the sigmoid of the scores' difference.
        background, tongue = self.head(features).float().split(1, dim=1)
        return resize_like(tongue - background, pixels)
