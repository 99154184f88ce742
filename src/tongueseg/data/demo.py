"""Generated mouth-and-tongue scenes, so that the pipeline runs without anyone's photos."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from tongueseg.files import write_json

SIZES = ((320, 240), (256, 256), (240, 320))
SKIN_TONES = np.array([(244, 212, 190), (226, 180, 142), (186, 132, 96), (110, 74, 54)])
TONGUE_TONES = np.array([(226, 152, 156), (206, 104, 116), (184, 70, 84), (158, 100, 132)])
CLOSED_MOUTH_EVERY = 16
LABELLED_PER_UNLABELLED = 4


def write_demo(folder: Path, labelled: int) -> None:
    """Write photos with LabelMe files, and a quarter as many again without."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(labelled + labelled // LABELLED_PER_UNLABELLED):
        pixels, outline = draw_scene(seed)
        photo = folder / f"scene-{seed:04}.jpg"
        Image.fromarray(pixels).save(photo, quality=90)
        if seed < labelled:
            tongues = [] if outline is None else [outline.round(1).tolist()]
            label = {
                "version": "5.5.0",
                "flags": {},
                "shapes": [
                    {"label": "tongue", "points": points, "shape_type": "polygon", "flags": {}}
                    for points in tongues
                ],
                "imagePath": photo.name,
                "imageData": None,
                "imageHeight": pixels.shape[0],
                "imageWidth": pixels.shape[1],
            }
            write_json(photo.with_suffix(".json"), label)


def draw_scene(seed: int) -> tuple[np.ndarray, np.ndarray | None]:
    """An RGB picture and its tongue's Nx2 outline, which is None for every sixteenth seed."""
    scene = _Scene(np.random.default_rng(seed))
    scene.draw_face()
    outline = None if (seed + 1) % CLOSED_MOUTH_EVERY == 0 else scene.draw_tongue()
    return scene.photograph(), outline


class _Scene:
    """Coordinates start at the middle of the mouth, in units of half its width."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.size = SIZES[random.integers(len(SIZES))]
        self.pixels = (random.uniform(30, 200, 3) + 25 * self._blotches(5, 3)).astype(np.float32)
        self.origin = random.uniform((0.38, 0.32), (0.62, 0.45)) * self.size
        tilt = random.uniform(-0.25, 0.25)
        self.axes = np.array([(np.cos(tilt), np.sin(tilt)), (-np.sin(tilt), np.cos(tilt))])
        self.axes *= random.uniform(0.2, 0.3) * min(self.size)

    def draw_face(self) -> None:
        uniform = self.random.uniform
        skin = self._tone(SKIN_TONES)
        self._paint(self._oval(0, 3.2, 3, 1.4), uniform(20, 220, 3))  # Clothes.
        self._paint(self._oval(0, -1, uniform(1.9, 2.6), uniform(3, 3.5)), skin)
        for side in (-1, 1):
            self._paint(self._oval(side * 0.3, -1.25, 0.16, 0.09), skin * 0.4)
        gape = uniform(0.35, 0.55)
        lips = 0.35 * skin + 0.55 * self._tone(TONGUE_TONES)
        self._paint(self._oval(0, 0, 1.15, gape + uniform(0.15, 0.28)), lips)
        self._paint(self._oval(0, 0, 0.98, gape), uniform((35, 10, 12), (75, 28, 32)))
        if self.random.random() < 0.7:
            enamel = uniform((215, 205, 175), (245, 240, 225))
            for x in np.linspace(-0.5, 0.5, 6):
                self._paint(self._oval(x, 0.1 - gape * (1 - x * x / 2), 0.09, 0.11, 0.6), enamel)

    def draw_tongue(self) -> np.ndarray:
        uniform = self.random.uniform
        width, length, x = uniform(0.6, 0.88), uniform(0.55, 0.95), uniform(-0.08, 0.08)
        y = length - uniform(0.05, 0.2)
        outline = self._oval(x, y, width, length, uniform(0.7, 0.95), uniform(0.05, 0.25))
        body = self._tone(TONGUE_TONES)
        self._paint(np.add(outline, (0, 3)), body * 0.45, opacity=0.5, blur=3)  # Its shadow.
        self._paint(outline, body, grain=9)
        coating = uniform((215, 195, 150), (240, 230, 225))
        patch = self._oval(x, y - 0.15 * length, 0.55 * width, 0.6 * length)
        self._paint(patch, coating, opacity=uniform(0, 0.6), blur=5, grain=14)
        groove = self._oval(x, y - 0.1, 0.025, 0.55 * length)
        self._paint(groove, body * 0.6, opacity=uniform(0, 0.7))
        return outline

    def photograph(self) -> np.ndarray:
        light = self.random.uniform(0.7, 1.1) * self.random.uniform(0.92, 1.08, 3)
        lit = self.pixels * light * (1 + 0.08 * self._blotches(3))
        noise = self.random.standard_normal(lit.shape, np.float32) * self.random.uniform(1, 4)
        return (lit + noise).clip(0, 255).astype(np.uint8)

    def _oval(
        self, x: float, y: float, width: float, height: float, bulge: float = 1, taper: float = 0
    ) -> np.ndarray:
        """An ellipse in pixels; a `bulge` below 1 squares it and `taper` narrows its bottom."""
        angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        points = np.sign(circle) * abs(circle) ** bulge
        points[:, 0] *= 1 - taper * points[:, 1]
        return (points * (width, height) + (x, y)) @ self.axes + self.origin

    def _paint(
        self,
        outline: np.ndarray,
        colour: np.ndarray,
        opacity: float = 1,
        blur: float = 0.8,
        grain: float = 3,
    ) -> None:
        cover = np.zeros(self.size[::-1], np.float32)
        cv2.fillPoly(cover, [outline.astype(np.int32)], opacity)
        cover = cv2.GaussianBlur(cover, (0, 0), blur)
        shade = grain * self._blotches(64) + 5 * self._blotches(10)
        paint = cv2.merge([shade[..., 0] + np.float32(channel) for channel in colour])
        self.pixels = cv2.blendLinear(paint, self.pixels, cover, 1 - cover)

    def _blotches(self, across: int, channels: int = 1) -> np.ndarray:
        coarse = self.random.standard_normal((across, across, channels), np.float32)
        return np.atleast_3d(cv2.resize(coarse, self.size, interpolation=cv2.INTER_CUBIC))

    def _tone(self, tones: np.ndarray) -> np.ndarray:
        return self.random.dirichlet(np.full(len(tones), 0.4)) @ tones
