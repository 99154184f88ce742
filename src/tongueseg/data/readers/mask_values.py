"""From a mask image, in any of its usual encodings, to background, ignored and tongue."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from tongueseg.data.dataset import BACKGROUND, IGNORED, TONGUE
from tongueseg.data.labels import Labels
from tongueseg.data.problems import BadFile

MAX_CLASS_NUMBER = 31
VOC_IGNORED = 255
# A tight crop's tongue touches the border in places; an inverted mask covers most of it.
INVERTED_BORDER_SHARE = 0.65
MAX_MIDTONE_SHARE = 0.05


def looks_like_mask(pixels: np.ndarray) -> bool:
    """Whether an RGB picture is nearly all black, white and pure colours, and not blank."""
    pure, tinted = _tones(pixels)
    return pure > 0.93 and tinted < 0.005 and bool(np.ptp(pixels, axis=(0, 1)).any())


def looks_like_photo(pixels: np.ndarray) -> bool:
    return _tones(pixels)[1] > 0.1


def _tones(pixels: np.ndarray) -> tuple[float, float]:
    """The share of pixels in the colours that masks use, and that in other colours than grey."""
    step = max(1, max(pixels.shape) // 64)
    red, green, blue = channels = pixels[::step, ::step].transpose(2, 0, 1).astype(np.int16)
    pure = ((channels < 8) | (channels > 247) | (abs(channels - 128) < 2)).all(axis=0)
    tinted = ~pure & (abs(red - green) + abs(green - blue) > 8)
    return float(pure.mean()), float(tinted.mean())


def decode_mask(image: Image.Image, labels: Labels, classes: Sequence[str] = ()) -> np.ndarray:
    """`classes` names the mask's values, if the dataset says what they are."""
    values = _one_channel(image)
    levels = np.flatnonzero(_histogram(values)).tolist()
    numbered = all(level <= MAX_CLASS_NUMBER or level == VOC_IGNORED for level in levels)
    if image.format == "JPEG" and levels != [0]:
        mask = _cut_at_half(values, levels)
    elif classes and numbered and set(levels) - {0, VOC_IGNORED}:
        mask = _by_class(values, levels, labels, classes)
    elif levels == [BACKGROUND, IGNORED, TONGUE]:
        mask = values
    elif len(levels) == 3 and levels[::2] == [0, VOC_IGNORED] and numbered:
        mask = _by_class(values, levels, labels, ["background"] + ["tongue"] * levels[1])
    elif len(levels) <= 2:
        mask = cv2.threshold(values, max(levels[-1] - 1, 0), TONGUE, cv2.THRESH_BINARY)[1]
    elif numbered or any(labels.names_class(level) for level in levels):
        mask = _by_class(values, levels, labels, ["background"])
    else:
        mask = _cut_at_half(values, levels)

    border = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    if (share := np.mean(border == TONGUE)) > INVERTED_BORDER_SHARE:
        raise BadFile(
            f"looks inverted: {share:.0%} of its border is tongue. "
            "Invert it, so that the tongue is white on black."
        )
    return mask


def _histogram(values: np.ndarray) -> np.ndarray:
    return cv2.calcHist([values], [0], None, [256], [0, 256]).ravel()


def _one_channel(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I") or image.mode == "F":
        values = np.asarray(image).clip(0)
        if image.mode == "F" and values.max() <= 1:
            values = values * 255
        elif values.max() > 255:
            values = np.where(values <= MAX_CLASS_NUMBER, values, values / values.max() * 255)
        return np.rint(values).astype(np.uint8)
    if image.mode == "P" and _palette_holds_classes(image):
        return np.asarray(image)
    if image.mode in ("1", "L"):
        return np.asarray(image.convert("L"))
    rgba = np.asarray(image.convert("RGBA"))
    grey, alpha = cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY), rgba[..., 3]
    if grey.max() == 0:  # Such as (1, 0, 0).
        grey = rgba[..., :3].max(axis=2)
    if alpha.min() == alpha.max():
        return grey
    painted = grey[alpha == alpha.max()]
    # Paint on a clear layer is the tongue, unless black is painted there too.
    return np.where(alpha, grey, 0) if painted.min() == 0 < painted.max() else alpha.copy()


def _palette_holds_classes(image: Image.Image) -> bool:
    """Indices are class numbers, unless the palette only compresses a picture."""
    used = np.flatnonzero(image.histogram())
    palette = np.zeros(768, int)
    entries = image.getpalette() or []
    palette[: len(entries)] = entries
    colours = palette.reshape(256, 3)[used]
    if not colours.any():
        return True
    grey = (colours == colours[:, :1]).all()
    black_elsewhere = (~colours.any(axis=1) & (used != 0)).any() and colours[0].any()
    return not (black_elsewhere or len(used) > MAX_CLASS_NUMBER or grey)


def _by_class(
    values: np.ndarray, levels: list[int], labels: Labels, classes: Sequence[str]
) -> np.ndarray:
    if labels.value(classes[0]) == TONGUE:  # The list leaves out the background.
        classes = ["background", *classes]
    names = {level: classes[level] if level < len(classes) else str(level) for level in levels}
    if VOC_IGNORED in names and not labels.names_class(VOC_IGNORED):
        names[VOC_IGNORED] = "ignore"
    labels.require_tongue(names.values())
    table, unknown = np.zeros(256, np.uint8), np.zeros(256, np.uint8)
    for level, name in names.items():
        value = labels.value(name)
        table[level], unknown[level] = value or BACKGROUND, value is None and level > 0
    mask = cv2.LUT(values, table)
    if unknown.any():
        # A class that the tongue surrounds, such as a coating, was drawn over it.
        outlines, _ = cv2.findContours(
            (mask == TONGUE).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        within = cv2.drawContours(np.zeros_like(mask), outlines, -1, 1, cv2.FILLED)
        mask[(within > 0) & (cv2.LUT(values, unknown) > 0)] = TONGUE
    return mask


def _cut_at_half(values: np.ndarray, levels: list[int]) -> np.ndarray:
    """For masks whose edge was blurred by JPEG or by resizing."""
    if levels[-1] <= MAX_CLASS_NUMBER:
        raise BadFile("has values so low that JPEG has mixed them up. Export it again as PNG.")
    counts = _histogram(values)
    brighter = levels[-1] // 2 + 1
    white = brighter + int(counts[brighter:].argmax())
    mask = cv2.threshold(values, white // 2, TONGUE, cv2.THRESH_BINARY)[1]
    midtones = cv2.inRange(values, np.array(min(12.0, white * 0.15)), np.array(white * 0.85))
    patches = cv2.countNonZero(cv2.erode(midtones, np.ones((5, 5), np.uint8)))
    if patches > MAX_MIDTONE_SHARE * cv2.countNonZero(mask) or counts[: white // 4].sum() == 0:
        found = f"the values {levels}" if len(levels) < 10 else "the many tones of a photo"
        raise BadFile(
            f"is not a mask of tongue and background: it has {found}. Save the tongue as white "
            "on black, or add its value to data.tongue_labels (--tongue-label)."
        )
    return mask
