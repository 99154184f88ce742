"""A photo in, the tongue's mask out."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tongueseg.card import ModelCard
from tongueseg.inference.model_file import model_bytes, open_model
from tongueseg.photos import PhotoSource, load_photo

# HxWx3 uint8 pixels in; square logits and the box that they cover out.
Runner = Callable[[np.ndarray], Sequence[np.ndarray]]

# A tongue fills over 0.4 of its close-up, so much less is something else. In a whole frame only
# a speck can be ruled out.
SMALLEST_IN_CLOSE_UP, SMALLEST_IN_FRAME = 0.2, 0.002
DECODED_SIDE = 1000  # large JPEGs are decoded smaller, down to this many pixels on the long side


@dataclass(frozen=True)
class Prediction:
    mask: np.ndarray  # HxW bool, at the upright photo's size
    logits: np.ndarray  # the network's own output for the part of the photo that it looked at

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @property
    def found(self) -> bool:
        return self.area > 0

    @cached_property
    def box(self) -> tuple[int, int, int, int] | None:
        """Left, top, right and bottom of the tongue, as `PIL.Image.crop` takes them."""
        left, top, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        return (left, top, left + width, top + height) if width else None

    @property
    def confidence(self) -> float:
        """From 0 to 1: the IoU that the network expects or, with no tongue, how sure that is."""
        probability = (1 + np.tanh(self.logits / 2)) / 2
        if not self.found:
            return float(1 - probability.max())
        chosen = self.logits > 0
        return float(probability[chosen].sum() / np.maximum(probability, chosen).sum())


def keep_one_tongue(logits: np.ndarray, smallest_share: float) -> np.ndarray | None:
    """The logits with only the largest region left, its holes filled; None if there is none."""
    positive = (logits > 0).view(np.uint8)
    outlines, _ = cv2.findContours(positive, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = max(outlines, key=cv2.contourArea, default=None)
    if largest is None or cv2.contourArea(largest) < smallest_share * logits.size:
        return None
    tongue = cv2.drawContours(np.zeros_like(positive), [largest], 0, [1], cv2.FILLED)
    return np.where(tongue == positive, logits, -logits)


class Segmenter:
    """Safe to share between threads."""

    def __init__(self, run: Runner, card: ModelCard) -> None:
        self._run, self.card = run, card
        self._decoded_side = max(DECODED_SIDE, 2 * card.network["size"])
        self._smallest = SMALLEST_IN_CLOSE_UP if card.network["crop"] else SMALLEST_IN_FRAME

    @classmethod
    def load(cls, model: str | os.PathLike[str], threads: int | None = None) -> "Segmenter":
        """Open an ONNX file, or an MLflow URI such as `models:/tongue-segmenter@champion`."""
        return cls.from_bytes(model_bytes(model), str(model), threads)

    @classmethod
    def from_bytes(
        cls, onnx: bytes, name: str = "The model", threads: int | None = None
    ) -> "Segmenter":
        session, card = open_model(onnx, name, threads)
        return cls(lambda pixels: session.run(None, {"photo": pixels}), card)

    def predict(self, photo: PhotoSource) -> Prediction:
        """Segment a path, a file's bytes, a Pillow image or an HxWx3 uint8 RGB array."""
        loaded = load_photo(photo, at_least=self._decoded_side)
        logits, box = self._run(loaded.pixels)
        width, height = loaded.size
        mask = np.zeros((height, width), bool)
        if (tongue := keep_one_tongue(logits, self._smallest)) is not None:
            scale = np.divide(loaded.size, loaded.pixels.shape[1::-1])
            left, top, right, bottom = np.rint(box * np.tile(scale, 2)).astype(int)
            # Bytes enlarge faster than floats. Zero lies at 127.5.
            levels = (16 * tongue + 128).clip(0, 255).astype(np.uint8)
            enlarged = cv2.resize(levels, (right - left, bottom - top))
            np.greater(enlarged, 127, out=mask[top:bottom, left:right])
        return Prediction(mask, logits)
