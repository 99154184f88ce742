"""Made-up surroundings, so that a model trained in a photo booth copes with a room."""

from functools import cache

import cv2
import numpy as np

SIDE = 256
PICTURES = 256
FLESH = np.array([[205, 150, 125], [190, 110, 115], [150, 100, 80], [225, 160, 165]])


@cache
def clutter(index: int) -> np.ndarray:
    """3 x SIDE x SIDE overlapping shapes with sizes as in natural pictures, shaded and grained."""
    random = np.random.default_rng(index)
    palette = random.uniform(0, 255, (8, 3))
    palette += (palette.mean(axis=1, keepdims=True) - palette) * random.uniform(0, 1, (8, 1))
    palette *= random.uniform(0.3, 1.1, (8, 1))
    palette[:2] = random.choice(FLESH, 2)  # skin-coloured things are the ones to be fooled by
    picture = np.full((SIDE, SIDE, 3), random.choice(palette), np.uint8)
    for radius in np.sort(3 + 110 * random.random(random.integers(15, 200)) ** 4)[::-1]:
        colour = (random.choice(palette) * random.uniform(0.6, 1.3)).clip(0, 255).tolist()
        sides = radius * random.uniform(0.1, 2.5, 2)
        shape = (random.uniform(0, SIDE, 2).tolist(), sides.tolist(), random.uniform(0, 180))
        if random.random() < 0.5:
            if random.random() < 0.4:  # a rim or a shadow, as a tongue has
                rim = (
                    (shape[0] + random.normal(0, 0.1, 2) * sides).tolist(),
                    (1.2 * sides).tolist(),
                )
                shade = (random.choice(palette) * random.uniform(0.1, 1)).tolist()
                cv2.ellipse(picture, (*rim, shape[2]), shade, cv2.FILLED, cv2.LINE_AA)
            cv2.ellipse(picture, shape, colour, cv2.FILLED, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(picture, cv2.boxPoints(shape).astype(np.int32), colour, cv2.LINE_AA)
    # Bent, so that outlines are as irregular as those of real things.
    bends = random.normal(0, random.uniform(0, 12), (8, 8, 2)).astype(np.float32)
    places = np.indices((SIDE, SIDE), np.float32)[::-1].transpose(1, 2, 0)
    places = places + cv2.resize(bends, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    across, down = cv2.split(places)
    bent = cv2.remap(picture, across, down, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    shading = np.ones((SIDE, SIDE), np.float32)
    for cells in (3, 12, 48, 160):
        grain = random.normal(0, random.uniform(0, 0.35) / cells**0.3, (cells, cells))
        shading += cv2.resize(grain.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    return (bent.transpose(2, 0, 1) * shading).clip(0, 255).astype(np.uint8, order="C")
