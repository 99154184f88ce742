import json
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from tongueseg.data.dataset import read_mask
from tongueseg.data.settings import DataSettings
from tongueseg.errors import TonguesegError
from tongueseg.stages.prepare import prepare


class Clinic:
    """Writes made-up source files under `in`, and prepares them into `out`."""

    BOX = ((20, 10), (59, 10), (59, 39), (20, 39))

    @staticmethod
    def picture(seed=0, size=(96, 64)):
        coarse = np.random.default_rng(seed).integers(20, 235, (6, 8, 3), np.uint8)
        return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)

    @staticmethod
    def box(left=20, top=10, right=59, bottom=39, size=(96, 64)):
        mask = np.zeros(size[::-1], np.uint8)
        mask[top : bottom + 1, left : right + 1] = 255
        return mask

    def path(self, name):
        path = Path("in", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def save(self, name, image, orientation=None, **options):
        if orientation:
            options["exif"] = Image.Exif()
            options["exif"][ExifTags.Base.Orientation] = orientation
        image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
        image.save(self.path(name), **options)
        return self.path(name)

    def photo(self, name="a.jpg", seed=0, size=(96, 64), **options):
        return self.save(name, self.picture(seed, size), **options)

    def write(self, name, content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        self.path(name).write_bytes(text.encode(encoding))

    def shape(self, label="tongue", points=BOX, kind="polygon", **more):
        return {"label": label, "points": points, "shape_type": kind, **more}

    def labelme(self, name="a.json", shapes=None, encoding="utf-8", **keys):
        shapes = [self.shape()] if shapes is None else shapes
        document = {"version": "5.5.0", "shapes": shapes, "imagePath": f"{Path(name).stem}.jpg"}
        self.write(name, document | keys, encoding)

    def labelled(self, stem="a", seed=0, shapes=None):
        self.photo(f"{stem}.jpg", seed)
        self.labelme(f"{stem}.json", shapes)

    def prepare(self, *sources, out="out", **settings):
        return prepare(DataSettings(sources=list(sources or ["in"]), **settings), Path(out))

    def mask(self, *sources, **settings):
        (sample,) = self.prepare(*sources, **settings).samples
        return read_mask(sample.mask)

    def refusal(self, *sources, **settings):
        with pytest.raises(TonguesegError) as refusal:
            self.prepare(*sources, **settings)
        return str(refusal.value)


@pytest.fixture
def clinic(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Clinic()
