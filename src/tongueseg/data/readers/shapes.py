"""Shapes drawn as LabelMe draws them: with Pillow, in order, boundaries included."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from tongueseg.data.dataset import TONGUE
from tongueseg.data.problems import BadFile

POLYGONS = ("polygon", "oriented_rectangle", "rotation", "quadrilateral")
WITHOUT_AREA = ("line", "linestrip", "point", "points")
POINTS_NEEDED = dict.fromkeys(POLYGONS, 3) | {"rectangle": 2, "circle": 2, "mask": 2}
POINTS_NEEDED |= {"line": 2, "linestrip": 2, "point": 1}
LINE_WIDTH, POINT_RADIUS = 10, 5
MAX_COORDINATE = 100_000


@dataclass(frozen=True)
class Shape:
    where: str  # how an error points at it
    kind: str
    points: np.ndarray  # Nx2, x then y
    value: int
    patch: Image.Image | None = None  # of a `mask` shape

    def __post_init__(self) -> None:
        if self.value == TONGUE and self.kind in WITHOUT_AREA:
            raise BadFile(
                f"{self.where} is a tongue drawn as a {self.kind}, which has no area. "
                "Draw it as a polygon."
            )
        if self.kind not in POINTS_NEEDED:
            raise BadFile(f'{self.where} has the unknown type "{self.kind}". Draw it as a polygon.')
        if len(self.points) < POINTS_NEEDED[self.kind]:
            raise BadFile(
                f"{self.where} is a {self.kind} of {len(self.points)} point(s), and needs "
                f"{POINTS_NEEDED[self.kind]}. Draw it again or delete it."
            )
        if self.value == TONGUE and not _has_area(self.kind, self.points):
            raise BadFile(f"{self.where} has no area: its points are in line. Draw it again.")


def as_points(written: object, where: str) -> np.ndarray:
    try:
        points = np.array(written, dtype=float)
        if points.size and (points.shape[1:] != (2,) or not (abs(points) < MAX_COORDINATE).all()):
            raise ValueError
    except (TypeError, ValueError, OverflowError):
        raise BadFile(f"{where} has points that are not x, y pixels. Draw it again.") from None
    return points


def draw_shapes(shapes: Iterable[Shape], width: int, height: int) -> np.ndarray:
    canvas = Image.new("L", (width, height))
    pen = ImageDraw.Draw(canvas)
    expects_tongue = False
    for shape in shapes:
        expects_tongue |= shape.value == TONGUE
        points = shape.points.ravel().tolist()
        x, y = points[:2]
        if shape.kind in POLYGONS:
            pen.polygon(points, fill=shape.value)
        elif shape.kind == "rectangle":
            pen.rectangle([*shape.points.min(0), *shape.points.max(0)], fill=shape.value)
        elif shape.kind in ("circle", "point"):
            radius = math.dist(*shape.points[:2]) if shape.kind == "circle" else POINT_RADIUS
            pen.ellipse([x - radius, y - radius, x + radius, y + radius], fill=shape.value)
        elif shape.kind == "mask":
            left, top = shape.points.min(0)
            canvas.paste(shape.value, (round(left), round(top)), shape.patch)
        else:
            pen.line(points, fill=shape.value, width=LINE_WIDTH)
    mask = np.asarray(canvas)
    if expects_tongue:
        require_visible_tongue(mask)
    return mask


def require_visible_tongue(mask: np.ndarray) -> None:
    if mask.max() != TONGUE:
        raise BadFile("has a tongue that is outside the photo or wholly covered. Draw it again.")


def _has_area(kind: str, points: np.ndarray) -> bool:
    offsets = points - points[0]
    if kind in POLYGONS:
        x, y = offsets[abs(offsets).sum(1).argmax()]
        return bool((offsets @ (y, -x)).any())
    return bool(offsets.any(0).all() if kind == "rectangle" else offsets.any())
