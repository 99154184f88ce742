"""The files of all sources: which photo a label belongs to, and what nobody has read yet."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PureWindowsPath

from tongueseg.data import layout
from tongueseg.data.labels import fold
from tongueseg.data.problems import BadFile
from tongueseg.data.sources import Source
from tongueseg.errors import TonguesegError


class Inventory:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._source: dict[Path, Source] = {}
        self.previews: list[Path] = []
        self._unread: set[Path] = set()
        self._marks: dict[Path, int] = {}
        self._pictures: dict[str, list[Path]] = defaultdict(list)  # by stem
        self._suffixes: dict[str, list[Path]] = defaultdict(list)
        # Where sources overlap, a file belongs to the innermost.
        for source in sorted(sources, key=lambda source: -len(source.path.parts)):
            if not (files := source.files()):
                raise TonguesegError(f"No photos were found in {source.name}: it is empty.")
            for path in files:
                if path not in self._source:
                    self._add(path, source)

    def _add(self, path: Path, source: Source) -> None:
        self._source[path] = source
        folders = path.parts[len(source.path.parts) - 1 : -1]
        self._marks[path] = layout.mask_marks(folders, path.stem)
        if path.suffix.lower() in layout.PICTURE_SUFFIXES:
            if layout.is_preview(folders[1:], path.name):
                self.previews.append(path)
                return
            self._pictures[fold(path.stem)].append(path)
        self._suffixes[path.suffix.lower()].append(path)
        self._unread.add(path)

    def __contains__(self, path: Path) -> bool:
        return path in self._source

    def estimate_photos(self) -> int:
        return len({(layout.place(p.parent), layout.photo_stems(p)[-1]) for p in self._unread})

    def origin(self, path: Path) -> str:
        return _printable(self._source[path].name)

    def name(self, path: Path) -> str:
        """The file's path, starting as the user typed it."""
        source = self._source[path]
        below = "/".join(path.parts[len(source.path.parts) :])
        if not below:
            return _printable(source.name.removesuffix(source.path.name) + path.name)
        return _printable(source.name.rstrip("/\\") + "/" + below)

    def unread(self, suffixes: Collection[str] | None = None) -> Iterator[Path]:
        for suffix in sorted(self._suffixes if suffixes is None else suffixes):
            yield from (path for path in self._suffixes[suffix] if path in self._unread)

    def claim(self, *paths: Path | None) -> None:
        """Mark files as read, so that no other reader takes them."""
        self._unread.difference_update(paths)

    def is_unread(self, path: Path) -> bool:
        return path in self._unread

    def is_named_as_mask(self, path: Path) -> bool:
        return self._marks[path] > 0

    def nearest(self, path: Path, *names: str) -> Path | None:
        """The closest file with one of these names, beside `path` or in a folder above it."""
        candidates = (folder / name for folder in path.parents for name in names)
        return next((candidate for candidate in candidates if candidate in self), None)

    def photo_at(self, folder: Path, written: str) -> Path | None:
        """The photo that a path written on any system leads to from `folder`."""
        target = Path(os.path.normpath(folder / written.replace("\\", "/")))
        pictures = self._pictures.get(fold(target.stem), [])
        if target in pictures:
            return target
        return next((path for path in pictures if fold(str(path)) == fold(str(target))), None)

    def photos_beside(self, label: Path) -> list[Path]:
        pictures = self._pictures.get(fold(label.stem), [])
        return [path for path in pictures if path.parent == label.parent]

    def photo_for(self, label: Path, written: str = "") -> Path | None:
        """The photo named like `label`, or like the path written in it, in the matching folder."""
        wanted = PureWindowsPath(written)
        for stem in [fold(wanted.stem)] if written else layout.photo_stems(label):
            ranked = defaultdict(list)
            for photo in self._pictures.get(stem, []):
                if photo != label and (distance := self._distance(label, photo)) is not None:
                    other_name = fold(photo.name) not in (fold(wanted.name), fold(label.stem))
                    ranked[*distance, other_name].append(photo)
            if ranked:
                return self._only(ranked[min(ranked)])
        return None

    def photos_named(self, written: str) -> list[Path]:
        """The photos, in any folder, that have the file name at the end of `written`."""
        wanted = PureWindowsPath(written)
        pictures = self._pictures.get(fold(wanted.stem), [])
        named = [path for path in pictures if fold(path.name) == fold(wanted.name)]
        return [path for path in named if not self._marks[path]] or named

    def _distance(self, label: Path, photo: Path) -> tuple[int, int] | None:
        """How unlikely the photo is to be this label's, or None if it cannot be."""
        beside, marks = photo.parent == label.parent, self._marks[photo]
        # A folder called `labels` often holds LabelMe files together with their photos.
        with_text = beside and label.suffix.lower() not in layout.PICTURE_SUFFIXES
        if marks and marks >= self._marks[label] and not with_text:
            return None
        here, there = layout.place(label.parent), layout.place(photo.parent)
        if here == there:
            return (0, marks) if beside and not marks else (1, marks)
        # Such as `masks` beside `tongues`; but `site1/masks` says nothing of `site2`.
        one_more = any(here == there[:skip] + there[skip + 1 :] for skip in range(len(there)))
        related = one_more and self._source[photo] == self._source[label]
        return (2, marks) if related and photo.with_suffix(".json") not in self else None

    def _only(self, photos: list[Path]) -> Path:
        if len(photos) > 1:
            self.claim(*photos)
            names = " or ".join(map(self.name, photos))
            raise BadFile(f"could belong to {names}. Rename or remove all but one.")
        return photos[0]


def _printable(name: str) -> str:
    # Names unpacked from a Windows archive are often not valid in this system's encoding.
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:X}", name)
