import cv2
import numpy as np
import pytest

from tongueseg.networks.settings import CascadeSettings, Framing
from tongueseg.training import looks, views
from tongueseg.training.batches import strength_at
from tongueseg.training.examples import Example

FRAMING = Framing(size=64)


@pytest.fixture
def example():
    """Pure green exactly where the tongue is, and an ignored corner."""
    mask = cv2.ellipse(np.zeros((300, 400), np.uint8), ((150, 120), (90, 130), 10), [255], -1)
    pixels = np.dstack([255 - mask, mask, 255 - mask])
    mask[250:, 350:] = 128
    return Example.of(pixels, mask, FRAMING)


def test_an_example_keeps_its_regions(example):
    centre, _ = example.tongue
    assert centre / example.frame == pytest.approx([150.5 / 400, 120.5 / 300], abs=0.005)
    assert example.planes[4].mean() / 255 == pytest.approx(50 * 50 / (300 * 400), rel=0.05)


def test_the_plain_view_is_a_resize(example):
    plain = Framing(size=64, crop=False)
    view = views.simple_view(example, plain, np.random.default_rng(0), tife=False)
    assert np.abs(view[3].astype(int) - cv2.resize(example.planes[3], (64, 64))).max() <= 8


def test_labels_follow_the_pixels_through_every_view(example):
    near = views.Shots(whole_frame=0.2, close_up=0.59, tight_crop=0.1)  # only far ones are dimmed
    for seed in range(300):
        random = np.random.default_rng(seed)
        for view, dimmest in (
            (views.simple_view(example, FRAMING, random, tife=True), 240),
            (views.strong_view(example, near, 64, random, strength=1), 240),
            (views.strong_view(example, views.shots_for(FRAMING), 64, random, strength=1), 70),
        ):
            red, green, _, tongue, _ = view.astype(int)
            assert (green[tongue > 250] > dimmest).all() and (red[tongue > 250] < 15).all()
            assert np.mean((green > 253) & (red < 2) & (tongue < 128)) < 0.02


def test_a_window_within_the_photo_needs_no_backdrop(example):
    random, white = np.random.default_rng(0), np.full_like(example.planes[:1], 255)
    windows = [views.close_up(example, random, angle, 0.3) for angle in range(-50, 50)]
    within = [window for window in windows if window.lies_within(example.frame)]
    assert 0 < len(within) < len(windows)
    for window in within:
        view = np.zeros((1, 64, 64), np.uint8)
        window.cut(white, view, cv2.BORDER_TRANSPARENT)
        assert view.min() == 255


def test_furrows_darken_some_tongues_and_nothing_else(example):
    plain = views.simple_view(example, FRAMING, np.random.default_rng(0), tife=False)
    furrowed = np.stack([plain] * 100)
    for seed, view in enumerate(furrowed):
        looks.furrow(view, np.random.default_rng(seed))
    changed = furrowed != plain
    assert 10 < changed.any(axis=(1, 2, 3)).sum() < 30 and (furrowed <= plain).all()
    assert not changed[:, 3:].any() and not changed[..., plain[3] == 0].any()


def tongue_shares(example, shots):
    random = np.random.default_rng(0)
    return [np.mean(views.strong_view(example, shots, 64, random, 1)[3] > 127) for _ in range(300)]


@pytest.mark.parametrize(
    "shots", [views.OVERVIEWS, views.shots_for(FRAMING), views.shots_for(Framing(crop=False))]
)
def test_whatever_sees_whole_frames_learns_tongues_of_every_size_and_none(example, shots):
    shares = tongue_shares(example, shots)
    assert 0.05 < np.mean(np.equal(shares, 0)) < 0.2
    assert min(filter(None, shares)) < 0.02 and max(shares) > 0.5


def test_a_cascades_outliner_learns_only_close_ups(example):
    assert min(tongue_shares(example, views.shots_for(CascadeSettings()))) > 0.25


def test_augmentation_rises_and_fades_and_stays_mild_in_a_short_run():
    assert [strength_at(step, 5000) for step in (0, 500, 5000)] == pytest.approx([0.2, 0.92, 0.2])
    assert max(strength_at(step, 200) for step in range(200)) == pytest.approx(0.28)
