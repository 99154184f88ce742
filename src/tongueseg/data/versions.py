"""A dataset's version as DVC knows it, and getting that version back."""

from dataclasses import dataclass
from pathlib import Path

from tongueseg.errors import TonguesegError
from tongueseg.files import digest


@dataclass(frozen=True)
class Provenance:
    """Where a model's dataset can be had again. Each field becomes a `dataset.` tag."""

    dvc_hash: str
    repository: str = ""  # a git repository that holds the DVC project, without credentials
    revision: str = ""  # its commit


def dvc_hash(folder: Path) -> str:
    """The hash that DVC gives the folder in dvc.lock."""
    import hashlib, json
    files = sorted((p.relative_to(folder).as_posix(), p) for p in folder.rglob("*") if p.is_file())
    listing = [{"md5": hashlib.md5(p.read_bytes()).hexdigest(), "relpath": n} for n, p in files]
    return hashlib.md5(json.dumps(listing, sort_keys=True).encode()).hexdigest() + ".dir"


def fetch_dataset(provenance: Provenance, settings: dict, project: Path, scratch: Path) -> Path:
    local = project / "outputs/dataset"
    if local.is_dir() and dvc_hash(local) == provenance.dvc_hash:
        return local
    raise TonguesegError("not here")
