"""Data by version: DVC's hashes, and getting back what a hash or a git revision names."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from tongueseg.errors import TonguesegError
from tongueseg.files import replacing, write_json

# git would otherwise wait for ever, on a password prompt or on a silent server.
NEVER_WAIT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "60",
}


class NotStored(TonguesegError):
    """The DVC remote answered, and does not have what was asked for."""


@dataclass(frozen=True)
class Provenance:
    """Where a model's dataset can be had again. Each field becomes a `dataset.` tag."""

    dvc_hash: str
    repository: str = ""  # a git repository that holds the DVC project, without credentials
    revision: str = ""  # its commit


def dvc_hash(folder: Path) -> str:
    """The hash that DVC gives the folder in dvc.lock."""
    files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    listing = [{"md5": _md5(files[name].read_bytes()), "relpath": name} for name in sorted(files)]
    return _md5(json.dumps(listing).encode()) + ".dir"


def _md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


@contextmanager
def checked_out(repository: str, revision: str) -> Iterator[Path]:
    """A temporary copy of a branch, a tag or a full commit hash, without what DVC stores."""
    refuse_credentials(repository, "repository")
    with TemporaryDirectory(prefix="tongueseg-") as scratch:
        folder = Path(scratch)
        _run(folder, "git", "init", "--quiet")
        _run(folder, "git", "fetch", "--quiet", "--depth=1", "--", repository, revision)
        _run(folder, "git", "checkout", "--quiet", "FETCH_HEAD")
        yield folder


def refuse_credentials(url: str, what: str) -> None:
    """Addresses end up in parameters, logs and tags. The message does not repeat this one."""
    parts = urlsplit(url)
    if parts.password or (parts.username and parts.scheme != "ssh"):
        raise TonguesegError(
            f"The {what}'s address holds credentials. Keep them in the environment or the secret."
        )


def pull_hash(project: Path, content_hash: str, out: Path) -> None:
    """Copy the file or folder with this hash from the project's DVC cache, or else its remote."""
    # DVC pulls only what a .dvc file in the project names, and none that git ignores.
    with TemporaryDirectory(prefix=".tongueseg-", dir=project) as scratch:
        pointer, pulled = Path(scratch, "pulled.dvc"), Path(scratch, "pulled")
        write_json(pointer, {"outs": [{"md5": content_hash, "hash": "md5", "path": pulled.name}]})
        pull_path(project, pointer.relative_to(project))
        with replacing(out) as draft:
            (shutil.copytree if pulled.is_dir() else shutil.copyfile)(pulled, draft)


def pull_path(project: Path, path: Path) -> None:
    _run(project, sys.executable, "-m", "dvc", "pull", "--", os.fspath(path))


def _run(folder: Path, *command: str) -> None:
    result = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | NEVER_WAIT,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        shown = " ".join(command).removeprefix(f"{sys.executable} -m ")
        kind = NotStored if "Checkout failed" in result.stderr else TonguesegError
        raise kind(f"`{shown}` failed: {result.stderr.strip()}")
