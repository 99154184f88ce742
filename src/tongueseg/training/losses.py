"""Supervised losses. `counted` weighs each pixel, and is 0 where the label says to ignore."""

from torch import Tensor
from torch.nn import functional

from tongueseg.training.hardware import total

FOCAL_GAMMA = 2
FOCAL_ALPHA = 0.5  # the tongue's weight; any other moves the outline away from the label's


def mean_over(values: Tensor, counted: Tensor) -> Tensor:
    return total(values * counted) / total(counted).clamp(min=1)


def dice(logits: Tensor, tongue: Tensor, counted: Tensor) -> Tensor:
    """Pool-Unet's Eq. 15, over all pixels of the batch."""
    predicted = logits.sigmoid() * counted
    overlap, sizes = total(predicted * tongue), total(predicted) + total(tongue * counted)
    return 1 - 2 * overlap / sizes.clamp(min=1e-6)


def cross_entropy(logits: Tensor, tongue: Tensor, counted: Tensor) -> Tensor:
    """Pool-Unet's Eq. 16."""
    errors = functional.binary_cross_entropy_with_logits(logits, tongue, reduction="none")
    return mean_over(errors, counted)


def focal(logits: Tensor, tongue: Tensor, counted: Tensor) -> Tensor:
    """The TIFE paper's Eq. 1: cross-entropy that fades where the pixel is already right."""
    predicted = logits.sigmoid()
    missed = tongue * (1 - predicted) ** FOCAL_GAMMA * functional.softplus(-logits)
    extra = (1 - tongue) * predicted**FOCAL_GAMMA * functional.softplus(logits)
    return mean_over(FOCAL_ALPHA * missed + (1 - FOCAL_ALPHA) * extra, counted)


def dice_by_photo(logits: Tensor, tongue: Tensor, counted: Tensor) -> Tensor:
    """Over the whole batch, a small tongue would hardly count beside a large one."""
    predicted, each = logits.sigmoid() * counted, (1, 2, 3)
    overlap, sizes = (predicted * tongue).sum(each), (predicted + tongue * counted).sum(each)
    return mean_over(1 - (2 * overlap + 1) / (sizes + 1), sizes.new_ones(len(sizes)))


LOSSES = {"dice-ce": {"dice": dice, "cross_entropy": cross_entropy}, "focal": {"focal": focal}}
