"""Where the camera stands: the geometric half of augmentation."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.networks.settings import Framing
from tongueseg.networks.whole_photo import CROP_MARGIN
from tongueseg.training import clutter
from tongueseg.training.examples import Example

TIFE_ANGLES = (0, -45, -20, 20, 45)
TIFE_FACTORS = (1, 0.5, 0.8, 1.2, 1.5)  # the paper's scales, and its gammas


class Shots(NamedTuple):
    """The share of each kind of view in a network's training."""

    nothing: float = 0.05
    beside_tongue: float = 0.06
    from_afar: float = 0
    whole_frame: float = 0
    close_up: float = 0
    tight_crop: float = 0


OVERVIEWS = Shots(from_afar=0.59, whole_frame=0.1, close_up=0.1, tight_crop=0.1)


def shots_for(framing: Framing) -> Shots:
    if framing.locator_size:
        # Taught to find nothing, it would drop parts of unusual tongues. The locator decides that.
        return Shots(nothing=0, beside_tongue=0, close_up=1)
    if framing.crop:
        return Shots(from_afar=0.22, whole_frame=0.04, close_up=0.63)
    return Shots(from_afar=0.22, whole_frame=0.67)


@dataclass(frozen=True)
class Window:
    """A turned rectangle on a photo, in its pixels."""

    centre: np.ndarray
    reach: np.ndarray  # half the width and half the height
    angle: float = 0
    mirrored: bool = False

    def lies_within(self, frame: np.ndarray) -> bool:
        extent = np.abs(rotation(self.angle)) @ self.reach + 1
        return bool((extent < np.minimum(self.centre, frame - self.centre)).all())

    def cut(self, planes: np.ndarray, onto: np.ndarray, border: int) -> None:
        size = onto.shape[-1]
        axes = rotation(self.angle) * self.reach * [-1 if self.mirrored else 1, 1] * 2 / size
        corner = self.centre - 0.5 - axes @ np.full(2, (size - 1) / 2)
        matrix = np.column_stack([axes, corner])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        for plane, target in zip(planes, onto, strict=True):
            cv2.warpAffine(plane, matrix, (size, size), target, flags, border)


def rotation(degrees: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def tongue_reach(spread: np.ndarray, angle: float) -> np.ndarray:
    return 2 * np.sqrt(np.diag(rotation(angle).T @ spread @ rotation(angle)))


def whole_frame(example: Example, random: Generator, angle: float, jitter: float) -> Window:
    half = example.frame / 2
    shift, zoom = random.uniform(-jitter, jitter, (2, 2))
    return Window(half * (1 + shift), half * np.exp(zoom), angle)


def close_up(
    example: Example, random: Generator, angle: float, jitter: float, margin: float = CROP_MARGIN
) -> Window:
    """What the crop pass would cut out, with each side a little off."""
    if example.tongue is None:
        return somewhere(example, random, angle)
    centre, spread = example.tongue
    margins = margin + random.uniform(-jitter, jitter, (2, 2))
    before, after = tongue_reach(spread, angle) * margins
    if abs(angle) < 20:  # the crop pass stops at the photo's edge
        before, after = np.minimum(before, centre), np.minimum(after, example.frame - centre)
    return Window(centre + rotation(angle) @ (after - before) / 2, (before + after) / 2, angle)


def from_afar(example: Example, random: Generator, angle: float) -> Window:
    """The tongue anywhere in the frame, filling from half a percent to all of it."""
    if example.tongue is None:
        return somewhere(example, random, angle)
    centre, spread = example.tongue
    tongue = tongue_reach(spread, angle)
    stretch = log_uniform(random, 0.7, 1.4)
    reach = np.maximum(tongue * random.uniform(1, 3.3) ** 2 * [stretch, 1 / stretch], tongue * 0.9)
    shift = random.uniform(-1, 1, 2) * np.abs(reach - tongue)
    return Window(centre + rotation(angle) @ shift, reach, angle)


def somewhere(example: Example, random: Generator, angle: float) -> Window:
    reach = example.frame.min() * log_uniform(random, 0.05, 0.35) * random.uniform(0.7, 1.4, 2)
    return Window(reach + random.random(2) * (example.frame - 2 * reach), reach, angle)


def beside_tongue(example: Example, random: Generator) -> Window | None:
    """Part of the strip below, above or beside the tongue: a chin looks most like one."""
    if example.tongue is None:
        return somewhere(example, random, 0)
    left, top, width, height = cv2.boundingRect(example.planes[3])
    near, far = np.zeros(2), example.frame
    side = random.choice(4, p=[0.55, 0.15, 0.15, 0.15])
    edge, axis, place = [
        (near, 1, top + height),
        (far, 1, top),
        (near, 0, left + width),
        (far, 0, left),
    ][side]
    edge[axis] = place
    room = (far - near) / 2
    if room.min() < 0.04 * example.frame.min():
        return None
    reach = np.minimum(room, 3 * room.min()) * random.uniform(0.25, 1, 2) ** 0.7
    return Window(near + reach + 2 * random.random(2) * (room - reach), reach)


def backdrop(example: Example, random: Generator, size: int) -> np.ndarray:
    """5 x size x size planes without a tongue: clutter, a patch of the photo, or one grey."""
    view = np.zeros((5, size, size), np.uint8)
    kind = random.random()
    if kind < 0.15:
        view[:3] = random.choice([0, 255, int(random.integers(256))])
    elif kind < 0.35 and (patch := beside_tongue(example, random)):
        patch.cut(example.planes[:3], view[:3], cv2.BORDER_REPLICATE)
    else:
        picture = clutter.clutter(int(random.integers(clutter.PICTURES)))
        reach = np.full(2, clutter.SIDE * log_uniform(random, 0.1, 0.6))
        window = Window(random.uniform(0, clutter.SIDE, 2), reach, random.uniform(-180, 180))
        window.cut(picture, view[:3], cv2.BORDER_REFLECT)
    if kind >= 0.15 and random.random() < 0.5:  # under another light than the face
        scale_colours(view, np.exp(random.normal(0, 0.4) + random.normal(0, 0.4, 3)))
    return view


def scale_colours(planes: np.ndarray, gains: np.ndarray) -> None:
    for plane, gain in zip(planes[:3], gains, strict=True):
        cv2.convertScaleAbs(plane, plane, gain)


def window_for(shot: str, example: Example, random: Generator, angle: float) -> Window | None:
    match shot:
        case "beside_tongue":
            return beside_tongue(example, random)
        case "from_afar":
            return from_afar(example, random, angle)
        case "whole_frame":
            return whole_frame(example, random, angle, jitter=0.2)
        case "close_up":
            return close_up(example, random, angle, jitter=0.3)
        case "tight_crop":
            return close_up(example, random, angle, jitter=0.15, margin=0.95)
    return None


def strong_view(
    example: Example, shots: Shots, size: int, random: Generator, strength: float
) -> np.ndarray:
    angle = random.uniform(-50, 50) if random.random() < 0.3 * strength else random.normal(0, 6)
    shot = random.choice(shots._fields, p=shots)
    if not (window := window_for(shot, example, random, angle)):
        return backdrop(example, random, size)
    covered = window.lies_within(example.frame)
    view = np.zeros((5, size, size), np.uint8) if covered else backdrop(example, random, size)
    planes = example.planes
    if shot == "from_afar" and random.random() < 0.5:  # a face in the shade, before a bright room
        planes = planes.copy()
        scale_colours(planes, np.full(3, log_uniform(random, 0.3, 1)))
    replace(window, mirrored=random.random() < 0.5).cut(planes, view, cv2.BORDER_TRANSPARENT)
    return view


def simple_view(example: Example, framing: Framing, random: Generator, tife: bool) -> np.ndarray:
    """What the network meets in use, changed as in the TIFE paper or not at all."""
    closer = framing.locator_size or (framing.crop and random.random() < 0.75)
    window = close_up(example, random, 0, 0) if closer else whole_frame(example, random, 0, 0)
    if tife:
        scale, angle = random.choice(TIFE_FACTORS), random.choice(TIFE_ANGLES)
        window = Window(window.centre, window.reach / scale, angle, random.random() < 0.5)
    view = np.zeros((5, framing.size, framing.size), np.uint8)
    window.cut(example.planes, view, cv2.BORDER_CONSTANT if tife else cv2.BORDER_REPLICATE)
    return view
