"""A mask as the files that people use: a PNG, a cut-out, an overlay, a LabelMe annotation."""

import io
import json

import cv2
import numpy as np
from PIL import Image

from tongueseg.photos import Photo

OUTLINE = (0, 255, 120)
FAST_PNG = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE]


def mask_png(mask: np.ndarray) -> bytes:
    return cv2.imencode(".png", mask.view(np.uint8) * np.uint8(255), FAST_PNG)[1].tobytes()


def cutout_png(photo: Photo, mask: np.ndarray) -> bytes:
    """The tongue's own pixels and colour profile. The face is erased, not just see-through."""
    opaque = cv2.cvtColor(photo.pixels, cv2.COLOR_RGB2RGBA)
    cutout, buffer = cv2.copyTo(opaque, mask.view(np.uint8)), io.BytesIO()
    Image.fromarray(cutout).save(buffer, "PNG", compress_level=1, icc_profile=photo.profile)
    return buffer.getvalue()


def overlay_jpeg(photo: Photo, mask: np.ndarray) -> bytes:
    picture, buffer = photo.pixels.copy(), io.BytesIO()
    cv2.drawContours(picture, outlines(mask), -1, OUTLINE, max(2, max(photo.size) // 350))
    Image.fromarray(picture).save(buffer, "JPEG", quality=90, icc_profile=photo.profile)
    return buffer.getvalue()


def labelme_json(photo_name: str, mask: np.ndarray) -> bytes:
    shapes = [
        {
            "label": "tongue",
            "points": simplified(outline).tolist(),
            "group_id": None,
            "description": "model-labelled",
            "shape_type": "polygon",
            "flags": {},
        }
        for outline in outlines(mask)
        if cv2.contourArea(outline)
    ]
    height, width = mask.shape
    annotation = {
        "version": "5.5.0",
        "flags": {},
        "shapes": shapes,
        "imagePath": photo_name,
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
    }
    return json.dumps(annotation, indent=2).encode()


def outlines(mask: np.ndarray) -> list[np.ndarray]:
    return list(cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])


def simplified(outline: np.ndarray) -> np.ndarray:
    """Few enough points to correct by hand, yet within 1% of the outline's area."""
    tolerance = 0.003 * np.sqrt(cv2.contourArea(outline))
    return cv2.approxPolyDP(outline, tolerance, closed=True)[:, 0]
