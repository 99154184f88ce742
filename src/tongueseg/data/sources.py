"""The folders that a user names, and the files in them."""

import os
from collections.abc import Iterator, Sequence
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

    @classmethod
    def fetch(cls, name: str, downloads: Path) -> "Source":
        """A local source where it is, or an s3:// one copied into `downloads`."""
        if not is_s3(name):
            return cls.local(name)
        from tongueseg.data import s3  # boto3 is slow to import

        return cls(name, s3.download(name, downloads))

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


def is_s3(source: str) -> bool:
    return source.startswith("s3://")


def sources_state(sources: Sequence[str]) -> str:
    """A hash that changes when a file under a source does, without reading any."""
    return digest([list(sources), [entry for name in sources for entry in _state(name)]])


def _state(name: str) -> Iterator[tuple[object, ...]]:
    if is_s3(name):
        from tongueseg.data import s3

        yield from s3.listing(name).items()
        return
    source = Source.local(name)
    for path in source.files():
        stat = path.stat(follow_symlinks=path.exists())
        below = os.fspath(path).removeprefix(os.fspath(source.path.parent))
        yield below, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
