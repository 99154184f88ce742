import json

import numpy as np
import pytest
import torch
from projects import run

from tongueseg.card import ModelCard
from tongueseg.errors import TonguesegError
from tongueseg.inference.model_file import open_model
from tongueseg.networks.catalog import (
    NETWORKS,
    build_network,
    count_multiply_adds,
    count_parameters,
)
from tongueseg.networks.pool_unet import PoolFormerBlock, Pooling
from tongueseg.networks.settings import (
    CascadeSettings,
    CompactSettings,
    PoolUnetSettings,
    TifeSettings,
)
from tongueseg.networks.whole_photo import (
    GRID,
    WholePhoto,
    box_around,
    sample_window,
    strongest_blob,
    unless_doubted,
)
from tongueseg.training.onnx_file import from_onnx, to_onnx

SMALL = (CascadeSettings, CompactSettings)


@pytest.mark.parametrize("kind", NETWORKS)
def test_every_network_keeps_the_contract(kind):
    torch.manual_seed(0)
    settings = kind(size=70, mirror=kind is CompactSettings, crop=kind in SMALL)
    network = build_network(settings)
    for shape in [(1, 3, 64, 64), (2, 3, 67, 101)]:
        logits = network(torch.rand(shape))
        assert logits.shape == (shape[0], 1, *shape[2:])
    logits.square().mean().backward()
    if settings.locator_size:
        network.locator(torch.rand(2, 3, 96, 96)).square().mean().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in network.parameters())

    card = ModelCard(settings.model_dump(mode="json"), False, {})
    content = to_onnx(network, card)
    session, stored_card = open_model(content, "model")
    assert stored_card == card
    assert b"site-packages" not in content
    restored = WholePhoto(from_onnx(content, card, settings), settings)
    for shape in [(1, 1, 3), (90, 250, 3), (700, 300, 3)]:
        photo = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
        expected, expected_box = WholePhoto(network, settings).run(photo)
        logits, box = session.run(None, {"photo": photo})
        np.testing.assert_array_equal(box, expected_box)
        np.testing.assert_allclose(logits, expected, atol=2e-3)
        np.testing.assert_array_equal(restored.run(photo)[0], expected)
    other = TifeSettings() if kind is CompactSettings else CompactSettings()
    with pytest.raises(TonguesegError, match="earlier model's network"):
        from_onnx(content, card, other)


def test_the_papers_networks_keep_within_the_papers_sizes():
    assert count_parameters(build_network(PoolUnetSettings())) <= 5_780_000
    assert count_parameters(build_network(TifeSettings())) <= 2_430_000
    assert count_multiply_adds(build_network(TifeSettings()), 513) <= 4.4e9


@pytest.mark.parametrize(
    "settings",
    [
        *(PoolUnetSettings(skips=skips) for skips in (0, 1, 2)),
        *(PoolUnetSettings(bottleneck=depth) for depth in (0, 3)),
        PoolUnetSettings(widths=(16, 32, 64, 128)),
        TifeSettings(output_stride=16),
        TifeSettings(context=False),
        TifeSettings(decoder=False),
        TifeSettings(fused_blocks=(1,)),
        TifeSettings(norm="batch"),
        TifeSettings(activation="relu"),
    ],
)
def test_each_ablation_gives_another_working_network(settings):
    network = build_network(settings)
    assert repr(network) != repr(build_network(type(settings)()))
    assert network(torch.rand(1, 3, 65, 70)).shape == (1, 1, 65, 70)


def test_eq_3_pooling_is_the_neighbourhoods_mean_less_the_token():
    pooled = Pooling()(torch.tensor([[[[1.0, 2, 3], [4, 14, 6], [7, 8, 9]]]]))
    assert pooled[0, 0, 1, 1] == pytest.approx(54 / 9 - 14)
    assert pooled[0, 0, 0, 0] == pytest.approx(21 / 4 - 1)


def test_eq_1_and_2_block():
    block = PoolFormerBlock(width=1, mlp_ratio=1)
    for convolution, weight in ((block.mix_channels[1], 1.0), (block.mix_channels[3], 2.0)):
        torch.nn.init.constant_(convolution.weight, weight)
        torch.nn.init.zeros_(convolution.bias)
    # [0, 4] normalises to [-1, 1], which pools to [1, -1]: Eq. 1 gives [1, 3].
    # That normalises to [-1, 1] again, and GELU gives [-0.1587, 0.8413].
    result = block(torch.tensor([[[[0.0, 4.0]]]])).flatten().tolist()
    assert result == pytest.approx([1 - 2 * 0.1587, 3 + 2 * 0.8413], abs=1e-3)


def test_a_window_averages_the_pixels_of_its_box():
    photo = torch.arange(6 * 8, dtype=torch.uint8).view(6, 8, 1).expand(6, 8, 3)
    window = sample_window(photo, torch.tensor([2.0, 1, 6, 5]), size=2, taps=2)
    assert (255 * window[0, 0]).flatten().tolist() == pytest.approx([14.5, 16.5, 30.5, 32.5])


def test_the_close_up_goes_around_the_surest_region_alone():
    logits = torch.full((1, 1, GRID, GRID), -20.0)
    logits[..., 4:12, 16:24] = 20
    logits[..., 26:31, 1:6] = 9
    left, top, right, bottom = box_around(strongest_blob(logits)[0, 0], torch.tensor([640.0, 320]))
    assert 270 < left < 320 and 480 < right < 530
    assert 15 < top < 40 and 120 < bottom < 145


@pytest.mark.parametrize(
    ("sureness", "rows_of_eight", "stands"),
    [(9, 0, False), (9, 1, True), (3, 2, False), (3, 5, True), (1, 6, False), (1, 7, True)],
)
def test_the_hazier_the_outline_the_more_tongue_the_locator_must_find_in_the_middle(
    sureness, rows_of_eight, stands
):
    logits, second_look = torch.tensor([-30.0, sureness]), torch.full((1, 1, 16, 16), 20.0)
    second_look[..., 4 + rows_of_eight : 12, 4:12] = -20
    checked = unless_doubted(logits, second_look)
    assert torch.equal(checked, logits) if stands else (checked < 0).all()
    if sureness == 1 and not stands:  # the share found, over twice the highest bar
        assert checked.sigmoid().tolist() == pytest.approx([0, rows_of_eight / 8 / 1.6])


@pytest.mark.parametrize("crop", [True, False])
def test_a_cascade_carries_on_with_crop_changed(crop):
    before = CascadeSettings(size=64, widths=(8, 16), crop=crop)
    network, card = build_network(before), ModelCard(before.model_dump(mode="json"), False, {})
    after = from_onnx(to_onnx(network, card), card, before.model_copy(update={"crop": not crop}))
    pixels = torch.rand(1, 3, 64, 64)
    assert torch.equal(after.eval()(pixels), network.eval()(pixels))
    assert (after.locator is None) == crop


def test_a_file_that_lacks_some_weights_is_not_trained_on():
    shallow, deep = (CompactSettings(size=64, widths=widths) for widths in [(8, 16), (8, 16, 24)])
    content = to_onnx(build_network(shallow), ModelCard(shallow.model_dump(mode="json"), False, {}))
    with pytest.raises(TonguesegError, match="other weights"):
        from_onnx(content, ModelCard(deep.model_dump(mode="json"), False, {}), deep)


def test_networks_command():
    rows = {row["name"]: row for row in json.loads(run("tongueseg", "networks", "--json"))}
    assert set(rows) == {"cascade", "compact", "pool-unet", "tife"}
    assert rows["tife"]["parameters"] == count_parameters(build_network(TifeSettings()))
