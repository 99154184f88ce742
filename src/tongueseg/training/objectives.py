"""What a training step minimises. An objective returns named terms, and the loss is their sum."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from torch import Tensor, nn
from torch.nn import functional

from tongueseg.training.batches import Batch, Batches, Examples
from tongueseg.training.losses import LOSSES, cross_entropy, dice_by_photo
from tongueseg.training.mask_learning import draw_masks, l1_terms

Terms = dict[str, Tensor]
# It shares no weights with the rest, so this only keeps it from swamping the learning curves.
LOCATOR_WEIGHT = 0.05


@dataclass
class Supervised:
    """Learns from labels; with `training.l1`, on masked photos (Eq. 4-8)."""

    batches: Batches
    labelled: Examples
    l1_weight: float = 1
    state: nn.Module = field(default_factory=nn.Module)  # whatever a checkpoint must also hold

    def __call__(self, network: nn.Module, step: int) -> Terms:
        batch = self.batches.draw(self.pools(step), step)
        kept = self.masks(batch)
        return self.terms(self.batches.hardware.logits(network, batch.pixels * kept), batch, kept)

    def locating(self, network: nn.Module, step: int) -> Terms:
        """The locator's term, if the network has one."""
        if not (size := self.batches.framing.locator_size):
            return {}
        batch = self.batches.overviews(self.pools(step), step, size)
        logits = self.batches.hardware.logits(network.get_submodule("locator"), batch.pixels)
        cell = size // logits.shape[-1]
        label = [functional.avg_pool2d(plane, cell) for plane in (batch.tongue, batch.counted)]
        loss = dice_by_photo(logits, *label) + 2 * cross_entropy(logits, *label)
        return {"locator": LOCATOR_WEIGHT * loss}

    def pools(self, step: int) -> Sequence[Examples]:
        return [self.labelled]

    def masks(self, batch: Batch) -> Tensor:
        settings = self.batches.settings
        if not settings.l1:
            return batch.pixels.new_ones(())
        return draw_masks(batch.pixels, settings.p_max, batch.randoms)

    def terms(self, logits: Tensor, batch: Batch, kept: Tensor) -> Terms:
        settings = self.batches.settings
        losses = LOSSES[settings.loss].items()
        terms = {name: loss(logits, batch.tongue, batch.counted) for name, loss in losses}
        if settings.l1:
            l1 = l1_terms(logits.sigmoid(), batch.tongue, batch.counted, kept, settings.distance)
            terms |= {name: self.l1_weight * term for name, term in l1.items()}
        return terms
