"""Where predictions go, without ever replacing a file that is not an untouched earlier one."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tongueseg.errors import TonguesegError
from tongueseg.files import digest, replacing
from tongueseg.photos import find_photos

LEDGER = ".tongueseg-written"


class OutFolder:
    """Keeps a hash of each file that it writes, and so tells them from photos and labels."""

    def __init__(self, root: Path) -> None:
        self.root, self._ledger = root, root / LEDGER
        self._written = set(self._ledger.read_text().split()) if self._ledger.exists() else set()

    def write(self, name: Path, content: bytes) -> None:
        path = self.root / name
        if path.exists():
            if path.read_bytes() == content:
                return
            if not self.wrote(path):
                raise TonguesegError(
                    f"{path} is kept, since it is not an untouched prediction. "
                    "Choose another --out."
                )
        with replacing(path) as draft, self._ledger.open("a") as ledger:
            ledger.write(entry(name, content) + "\n")
            ledger.flush()
            draft.write_bytes(content)

    def wrote(self, path: Path) -> bool:
        if not self._written:
            return False
        path, root = path.resolve(), self.root.resolve()
        inside = path.is_relative_to(root)
        return inside and entry(path.relative_to(root), path.read_bytes()) in self._written


def entry(name: Path, content: bytes) -> str:
    return digest([name.as_posix(), digest(content)])


def name_photos(inputs: Sequence[Path], out: OutFolder) -> dict[Path, Path]:
    """Each photo, and the path under the out folder to which its files' extensions are added."""
    names: dict[Path, Path] = {}
    seen = set()
    for given in inputs:
        if not given.exists():
            raise TonguesegError(f"{given} does not exist.")
        for photo in find_photos(given) if given.is_dir() else [given]:
            if os.path.abspath(photo) not in seen and not out.wrote(photo):  # noqa: PTH100
                seen.add(os.path.abspath(photo))  # noqa: PTH100
                names[photo] = photo.relative_to(given) if given.is_dir() else Path(photo.name)
    if not names:
        raise TonguesegError(f"No photos were found in {', '.join(map(str, inputs))}.")
    # The same path under two given folders gains the folders that tell them apart.
    if twins := colliding(names):
        common = os.path.commonpath([photo.parent.resolve() for photo in twins])
        names |= {each: each.parent.resolve().relative_to(common) / each.name for each in twins}
    stems = {photo: name.with_suffix("") for photo, name in names.items()}
    while clashes := [photo for photo in colliding(stems) if stems[photo] != names[photo]]:
        stems |= {photo: names[photo] for photo in clashes}
    for number, photo in enumerate(colliding(stems), start=1):
        stems[photo] = Path(f"{stems[photo]}-{number}")
    return stems


def colliding(names: dict[Path, Path]) -> list[Path]:
    # Windows and macOS take names that differ only in case for one.
    counts = Counter(str(name).casefold() for name in names.values())
    return [photo for photo, name in names.items() if counts[str(name).casefold()] > 1]
