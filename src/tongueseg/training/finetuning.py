"""The objectives that also learn from unlabelled photos."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from tongueseg.card import ModelCard
from tongueseg.data.dataset import IGNORED, TONGUE
from tongueseg.inference.segmenter import Segmenter
from tongueseg.networks.whole_photo import WholePhoto
from tongueseg.training.batches import Batches, Examples
from tongueseg.training.examples import Example
from tongueseg.training.mask_learning import draw_masks, l2_terms
from tongueseg.training.objectives import Supervised, Terms


class MaskLearning(Supervised):
    """The Pool-Unet paper's fine-tuning (Eq. 9-13)."""

    def __init__(
        self, batches: Batches, labelled: Examples, unlabelled: Examples, alpha: float, beta: float
    ) -> None:
        super().__init__(batches, labelled, l1_weight=beta)
        self.unlabelled, self.alpha, self.beta = unlabelled, alpha, beta

    def __call__(self, network: nn.Module, step: int) -> Terms:
        settings, hardware = self.batches.settings, self.batches.hardware
        batch = self.batches.draw([self.labelled], step)
        plain = self.batches.draw([self.unlabelled], step, stream=1)
        with torch.no_grad():
            pseudo_label = hardware.logits(network.eval(), plain.pixels).sigmoid()
        kept = self.masks(batch)
        masked = [
            plain.pixels * draw_masks(plain.pixels, settings.p_max, plain.randoms) for _ in range(2)
        ]
        together = torch.cat([batch.pixels * kept, *masked])
        logits, first, second = hardware.logits(network.train(), together).chunk(3)
        l2 = l2_terms(
            first.sigmoid(), second.sigmoid(), pseudo_label, self.alpha, settings.distance
        )
        weighted = {name: (1 - self.beta) * term for name, term in l2.items()}
        return self.terms(logits, batch, kept) | weighted


class Teacher(Supervised):
    """A frozen copy of the network labels clean photos, and the network learns them augmented.

    The copy sees each photo as a user's model would, close-up and clean-up included, so its
    labels are better than what the network makes of the augmented view. It is renewed each round.
    """

    ROUNDS = 3
    PHOTOS_A_ROUND = 256  # bounds memory; a larger pool gets more rounds
    SHORTEST_ROUND = 50

    def __init__(
        self,
        batches: Batches,
        labelled: Examples,
        unlabelled: Examples,
        network: nn.Module,
        beta: float,
    ) -> None:
        super().__init__(batches, labelled, l1_weight=beta, state=copy.deepcopy(network))
        self.network, self.unlabelled = network, unlabelled
        rounds = max(self.ROUNDS, len(unlabelled) // self.PHOTOS_A_ROUND)
        self.round_steps = max(self.SHORTEST_ROUND, -(-batches.steps // rounds))
        self.round_number: int | None = None
        self.taught: list[Example] = []

    def pools(self, step: int) -> Sequence[Examples]:
        round_number, into_round = divmod(step, self.round_steps)
        if round_number != self.round_number:
            if into_round == 0:  # a run resumed mid-round has its copy from the checkpoint
                self.state.load_state_dict(self.network.state_dict())
            self.round_number, self.taught = round_number, self.label(round_number)
        return [self.labelled, self.taught] if self.taught else [self.labelled]

    def label(self, round_number: int) -> list[Example]:
        framing = self.batches.framing
        card = ModelCard(framing.model_dump(), demo=False, trained_on={})
        segmenter = Segmenter(WholePhoto(self.state, framing).run, card)
        order = np.random.default_rng([*self.batches.seed, 2, round_number])
        taught = []
        for index in order.permutation(len(self.unlabelled))[: self.PHOTOS_A_ROUND]:
            pixels = self.unlabelled[int(index)].pixels
            mask = segmenter.predict(pixels).mask
            mirrored = segmenter.predict(pixels[:, ::-1]).mask[:, ::-1]
            # A tongue that changes in the mirror, or none at all, may be the teacher's mistake.
            if (mask & mirrored).sum() > 0.9 * (mask | mirrored).sum():
                label = np.where(mask == mirrored, mask * TONGUE, IGNORED).astype(np.uint8)
                taught.append(Example.of(pixels, label, framing))
        return taught
