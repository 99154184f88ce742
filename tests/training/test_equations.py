"""The papers' losses against small cases worked out on paper."""

from math import log

import numpy as np
import pytest
import torch
from torch import nn

from tongueseg.networks.settings import Framing
from tongueseg.training import finetuning, objectives
from tongueseg.training.batches import Batch, Batches
from tongueseg.training.hardware import Hardware
from tongueseg.training.loop import validation_loss
from tongueseg.training.losses import cross_entropy, dice, dice_by_photo, focal
from tongueseg.training.mask_learning import draw_masks, l1_terms, l2_terms
from tongueseg.training.settings import TrainingSettings


def row(*values):
    return torch.tensor(values, dtype=torch.float32).view(1, 1, 1, -1)


def numbers(terms):
    return {name: term.item() for name, term in terms.items()}


PREDICTED, TONGUE, ALL = row(0.9, 0.6, 0.2, 0.5), row(1, 1, 0, 0), row(1, 1, 1, 1)
DICE = 1 - 2 * 1.5 / (2.2 + 2)
CROSS_ENTROPY = -(log(0.9) + log(0.6) + log(0.8) + log(0.5)) / 4


def test_eq_15_dice_pools_the_batch():
    assert dice(PREDICTED.logit(), TONGUE, ALL) == pytest.approx(DICE)
    two_photos = (each.view(2, 1, 1, 2) for each in (PREDICTED.logit(), TONGUE, ALL))
    assert dice(*two_photos) == pytest.approx(DICE)


def test_dice_by_photo_weighs_photos_alike_and_has_a_value_without_a_tongue():
    two_photos = (each.view(2, 1, 1, 2) for each in (PREDICTED.logit(), TONGUE, ALL))
    assert dice_by_photo(*two_photos) == pytest.approx(1 - (4 / 4.5 + 1 / 1.7) / 2)


def test_eq_16_cross_entropy():
    assert cross_entropy(PREDICTED.logit(), TONGUE, ALL) == pytest.approx(CROSS_ENTROPY)


def test_focal_loss():
    faded = 0.01 * log(0.9) + 0.16 * log(0.6) + 0.04 * log(0.8) + 0.25 * log(0.5)
    assert focal(PREDICTED.logit(), TONGUE, ALL) == pytest.approx(-0.5 * faded / 4)


@pytest.mark.parametrize("loss", [dice, dice_by_photo, cross_entropy, focal])
def test_ignored_pixels_do_not_count(loss):
    with_ignored = loss(PREDICTED.logit(), TONGUE, row(1, 1, 1, 0))
    assert with_ignored == pytest.approx(
        loss(row(0.9, 0.6, 0.2).logit(), row(1, 1, 0), row(1, 1, 1))
    )


def test_eq_4_masks_drop_an_evenly_drawn_share_of_whole_pixels():
    randoms = [np.random.default_rng(seed) for seed in range(400)]
    masks = draw_masks(torch.ones(400, 3, 10, 10), 0.4, randoms)
    dropped = 1 - masks.mean(dim=(1, 2, 3))
    assert masks.shape == (400, 1, 10, 10) and set(masks.unique().tolist()) == {0, 1}
    assert dropped.min() < 0.02 and 0.38 < dropped.max() <= 0.4 + 1e-6
    assert dropped.mean() == pytest.approx(0.2, abs=0.02)
    assert draw_masks(torch.ones(1, 3, 4, 4), 0, randoms[:1]).all()


@pytest.mark.parametrize(
    ("distance", "kept", "dropped"),
    [("L1", 0.1 + 0.2, 0.4 + 0.5), ("L2", 0.01 + 0.04, 0.16 + 0.25)],
)
def test_eq_6_to_8_l1(distance, kept, dropped):
    terms = l1_terms(PREDICTED, TONGUE, ALL, row(1, 0, 1, 0), distance)
    expected = {"l1_segmentation": kept / 4, "l1_restoration": dropped / 4}
    assert numbers(terms) == pytest.approx(expected)


def test_eq_9_l2():
    terms = l2_terms(row(0.8, 0.3), row(0.6, 0.4), row(1.0, 0.2), alpha=0.4, distance="L1")
    expected = {"l2_self_supervision": 0.3 / 2, "l2_regularisation": 0.4 * 0.3 / 2}
    assert numbers(terms) == pytest.approx(expected)


class Echo(nn.Module):
    """Predicts a pixel's own value, and 0.5 where it was dropped."""

    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(()))
        self.calls_with_gradient = 0

    def forward(self, pixels):
        self.calls_with_gradient += torch.is_grad_enabled()
        return self.gain * pixels.where(pixels > 0, 0.5).logit()


class Fixed(Batches):
    """Takes a pool to be the pixels of its one photo."""

    def draw(self, pools, step, stream=0):
        return Batch(pools[0], TONGUE, ALL, [])

    def simple(self, examples, randoms):
        return Batch(examples[0], TONGUE, ALL, [])


@pytest.fixture
def batches(monkeypatch):
    masks = iter([row(0, 1, 1, 1), row(1, 0, 1, 1)])
    monkeypatch.setattr(objectives, "draw_masks", lambda *_: row(1, 1, 1, 0))
    monkeypatch.setattr(finetuning, "draw_masks", lambda *_: next(masks))
    hardware = Hardware(torch.device("cpu"), False)
    return Fixed(TrainingSettings(l1=True), Framing(), hardware, seed=(0,), steps=1)


def test_eq_5_pretraining_sees_the_masked_photo(batches):
    terms = objectives.Supervised(batches, row(0.9, 0.6, 0.2, 0.01))(Echo(), 0)
    assert sum(terms.values()).item() == pytest.approx(DICE + CROSS_ENTROPY + 1.2 / 4)


def test_eq_10_to_13_fine_tuning(batches):
    labelled, unlabelled, network = row(0.9, 0.6, 0.2, 0.01), row(0.9, 0.7, 0.1, 0.1), Echo()
    terms = finetuning.MaskLearning(batches, labelled, unlabelled, alpha=0.4, beta=0.3)(network, 0)
    # The two maskings give [.5, .7, .1, .1] and [.9, .5, .1, .1].
    l1, l2 = 1.2 / 4, 0.4 / 4 + 0.4 * (0.4 + 0.2) / 4
    assert sum(terms.values()).item() == pytest.approx(DICE + CROSS_ENTROPY + 0.3 * l1 + 0.7 * l2)
    assert network.calls_with_gradient == 1  # the pseudo-label has none


def test_eq_14_validation(batches):
    assert validation_loss(Echo(), batches, [PREDICTED]) == pytest.approx(DICE + CROSS_ENTROPY)
