"""Light, lens and compression: the photometric half of augmentation."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from tongueseg.training.views import TIFE_FACTORS, log_uniform, rotation


def shade_root(view: np.ndarray, random: Generator) -> None:
    """Now and then let the upper lip shade the tongue, as it does under light from above."""
    left, top, width, height = cv2.boundingRect(view[3])
    if not width or random.random() > 0.5:
        return
    places = np.arange(view.shape[-1], dtype=np.float32)
    across, down = (places - left) / width - 0.5, (places[:, None] - top) / height
    edge = np.polyval([random.uniform(-0.3, 0.5), random.normal(0, 0.05), 0], across)
    edge += random.uniform(0.03, 0.25)
    shadow = (1 + np.tanh((edge.astype(np.float32) - down) / random.uniform(0.04, 0.16))) / 2
    tongue = cv2.GaussianBlur(view[3], (0, 0), 1) / np.float32(255)
    view[:3] = view[:3] * (1 - random.uniform(0.4, 0.75) * shadow * tongue)


def furrow(view: np.ndarray, random: Generator) -> None:
    """Now and then crack the tongue, so that a deep furrow is not taken for its edge."""
    left, top, width, height = cv2.boundingRect(view[3])
    if not width or random.random() > 0.2:
        return
    cracks = np.zeros_like(view[3])
    for _ in range(random.integers(1, 8)):
        heading = random.normal(np.pi / 2, random.choice([0.2, 2]))  # half of them run lengthwise
        headings = heading + random.normal(0, 0.25, 6).cumsum()
        strides = np.column_stack([np.cos(headings), np.sin(headings)]) * random.uniform(0.03, 0.12)
        start = random.normal(0.5, 0.15), random.uniform(0.1, 0.6)
        path = (start + strides.cumsum(axis=0)) * (width, height) + (left, top)
        depth, thickness = random.uniform(60, 220), max(1, int(random.uniform(0, 0.04) * width))
        cv2.polylines(cracks, [path.astype(np.int32)], False, [depth], thickness, cv2.LINE_AA)
    softened = cv2.GaussianBlur(cracks, (0, 0), 0.3 + random.uniform(0, 0.015) * width)
    shadow = softened * (view[3] / np.float32(255**2))
    view[0] = view[0] * (1 - random.uniform(0.5, 1) * shadow)  # flesh stays red in its depths
    view[1:3] = view[1:3] * (1 - shadow)


def spoil(colours: np.ndarray, random: Generator) -> None:
    """Now and then blur, compress or add noise to 3 x H x W pixels, in place."""
    size = colours.shape[-1]
    picture = cv2.merge(list(colours))
    if random.random() < 0.12:
        streak = np.zeros((13, 13), np.float32)
        reach = rotation(random.uniform(0, 180))[0] * min(6, random.uniform(0.005, 0.035) * size)
        ends = [np.rint(6 + sign * reach).astype(int).tolist() for sign in (-1, 1)]
        cv2.line(streak, ends[0], ends[1], [1.0])
        picture = cv2.filter2D(picture, -1, streak / streak.sum())
    if random.random() < 0.12:
        picture = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.003, 0.012) * size)
    if random.random() < 0.15:
        noise = random.standard_normal(picture.shape, np.float32) * random.uniform(1, 8)
        picture = cv2.add(picture, noise, dtype=cv2.CV_8U)
    if random.random() < 0.15:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 90))]
        _, jpeg = cv2.imencode(".jpg", picture, quality)
        picture = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    colours[:] = picture.transpose(2, 0, 1)


def colour_matrix(random: Generator, strength: float) -> np.ndarray:
    """Exposure, white balance, saturation and a camera's own mixing of the channels."""
    grey = np.full((3, 3), 1 / 3)
    saturation = grey + (np.eye(3) - grey) * log_uniform(random, 0.5, 1.8) ** strength
    mixing = random.normal(0, 0.12 * strength, (3, 3))
    mixing += np.eye(3) - mixing.mean(axis=1, keepdims=True)
    gains = np.exp(random.normal(0, 0.12 * strength, 3)) * log_uniform(random, 0.6, 2.2) ** strength
    return np.diag(gains) @ mixing @ saturation


def relight(pixels: Tensor, randoms: Sequence[Generator], usual_strength: float) -> Tensor:
    """Give each of a batch of photos another camera and uneven light."""
    matrices, gammas, shadings = [], [], []
    for random in randoms:
        strength = usual_strength * random.uniform(0.2, 1.2)
        matrices.append(colour_matrix(random, strength))
        gammas.append(log_uniform(random, 0.55, 1.6) ** strength)
        shadings.append(np.exp(random.normal(0, 0.25 * strength, (1, 4, 4))))
    matrix, gamma, shading = (pixels.new_tensor(np.array(x)) for x in (matrices, gammas, shadings))
    mixed = torch.bmm(matrix, pixels.flatten(2)).view_as(pixels)
    mixed *= functional.interpolate(shading, pixels.shape[-2:], mode="bilinear", align_corners=True)
    return apply_gamma(mixed, gamma)


def tife_gamma(pixels: Tensor, randoms: Sequence[Generator]) -> Tensor:
    return apply_gamma(pixels, pixels.new_tensor([each.choice(TIFE_FACTORS) for each in randoms]))


def apply_gamma(pixels: Tensor, gamma: Tensor) -> Tensor:
    # Several times as fast as `pow` on a CPU.
    return pixels.clamp(1e-4, 1).log_().mul_(gamma.view(-1, 1, 1, 1)).exp_()
