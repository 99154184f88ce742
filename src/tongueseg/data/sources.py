"""The folders that a user names, and the files in them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tongueseg.errors import TonguesegError
from tongueseg.files import digest
from tongueseg.photos import find_files

MANIFEST, DESCRIPTION = "manifest.csv", "dataset.json"


@dataclass(frozen=True)
class Source:
    name: str  # as the user typed it
    path: Path  # an absolute folder or file on this machine

    @classmethod
    def local(cls, name: str) -> "Source":
        path = Path(name).expanduser()
        if not path.exists():
            raise TonguesegError(f"The source {name} does not exist (looked at {path.absolute()}).")
        # A linked file keeps its own name, by which its label is found.
        return cls(name, path.resolve() if path.is_dir() else path.parent.resolve() / path.name)

    def files(self) -> list[Path]:
        if not self.path.is_dir():
            # A photo brings its label, and a label its photo.
            stems = (self.path.stem, f"{self.path.stem}_mask")
            beside = sorted(self.path.parent.iterdir())
            return [path for path in beside if path.stem in stems and path.is_file()]
        files = find_files(self.path)
        # A dataset inside a source is an earlier output.
        folders = {path.parent for path in files if path.name == DESCRIPTION} - {self.path}
        outputs = [folder for folder in folders if is_dataset(folder)]
        return [path for path in files if not any(map(path.is_relative_to, outputs))]


def is_dataset(folder: Path) -> bool:
    if not ((folder / DESCRIPTION).is_file() and (folder / MANIFEST).is_file()):
        return False
    # Both names are common, and `prepare` replaces what it takes for a dataset.
    with (folder / MANIFEST).open("rb") as manifest:
        return b"mask_fingerprint" in manifest.readline()


def sources_state(sources: Sequence[str]) -> str:
    """A hash that changes when a file under a local source does, without reading any."""
    state = []
    for source in (Source.local(name) for name in sources if "://" not in name):
        for path in source.files():
            stat = path.stat(follow_symlinks=path.exists())
            name = os.fspath(path).removeprefix(os.fspath(source.path.parent))
            state.append((name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return digest([list(sources), state])
