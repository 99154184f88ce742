"""Multi-task mask learning, from section 2.2 of the Pool-Unet paper."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from tongueseg.training.losses import mean_over

DISTANCES = {"L1": torch.abs, "L2": torch.square}


def draw_masks(pixels: Tensor, p_max: float, randoms: Sequence[Generator]) -> Tensor:
    """The M of Eq. 4 for each photo: ones, with a share of zeros drawn from [0, p_max]."""
    height, width = pixels.shape[-2:]
    masks = np.ones((len(randoms), height * width), np.float32)
    for mask, random in zip(masks, randoms, strict=True):
        dropped = round(random.uniform(0, p_max) * mask.size)
        mask[random.choice(mask.size, dropped, replace=False, shuffle=False)] = 0
    return torch.from_numpy(masks).to(pixels.device).view(-1, 1, height, width)


def l1_terms(
    predicted: Tensor, tongue: Tensor, counted: Tensor, kept: Tensor, distance: str
) -> dict[str, Tensor]:
    """Eq. 6-8. Both terms are means over all pixels, so they add up to the whole distance."""
    error = DISTANCES[distance](predicted - tongue)
    return {
        "l1_segmentation": mean_over(error * kept, counted),
        "l1_restoration": mean_over(error * (1 - kept), counted),
    }


def l2_terms(
    first: Tensor, second: Tensor, pseudo_label: Tensor, alpha: float, distance: str
) -> dict[str, Tensor]:
    """Eq. 9, from the predictions for two maskings of a photo and for the photo itself."""
    apart, everywhere = DISTANCES[distance], torch.ones_like(first)
    return {
        "l2_self_supervision": mean_over(apart(first - pseudo_label), everywhere),
        "l2_regularisation": alpha * mean_over(apart(first - second), everywhere),
    }
