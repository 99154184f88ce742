"""Pictures of a model's errors, cropped to the mouth so that nobody can be recognised."""

import cv2
import numpy as np

from tongueseg.data.dataset import BACKGROUND, TONGUE

MISSED, EXTRA = (0, 114, 255), (255, 214, 0)  # told apart with any colour vision
SIDE = 260


def draw_errors(pixels: np.ndarray, predicted: np.ndarray, label: np.ndarray) -> bytes | None:
    """A JPEG, or None if neither the label nor the model shows where the mouth is."""
    tongue = label == TONGUE
    mouth = tongue if tongue.any() else predicted
    left, top, width, height = cv2.boundingRect(mouth.view(np.uint8))
    if not width:
        return None
    margin = max(width, height) // 6
    part = np.s_[
        max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin
    ]
    picture = pixels[part].copy()
    for wrong, colour in (
        (tongue & ~predicted, MISSED),
        (predicted & (label == BACKGROUND), EXTRA),
    ):
        picture[wrong[part]] = 0.35 * picture[wrong[part]] + 0.65 * np.array(colour)
    scale = SIDE / max(picture.shape[:2])
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small[..., ::-1])[1].tobytes()
