"""A project folder as one git revision has it, with its data still in the DVC remote."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tongueseg import project
from tongueseg.config import Settings, read_yaml, validate
from tongueseg.data.settings import DataSettings
from tongueseg.data.versions import NotStored, checked_out, pull_hash, pull_path
from tongueseg.errors import TonguesegError


@dataclass(frozen=True)
class Revision:
    folder: Path

    @classmethod
    @contextmanager
    def open(cls, repository: str, name: str) -> Iterator["Revision"]:
        with checked_out(repository, name) as folder:
            if not (folder / project.PARAMS).is_file():
                raise TonguesegError(f"{repository} has no {project.PARAMS} at its root in {name}.")
            yield cls(folder)

    @property
    def commit(self) -> str:
        return project.git_commit(self.folder)

    @property
    def settings(self) -> Settings:
        params = read_yaml(self.folder / project.PARAMS)
        return validate(Settings, params, f"the revision's {project.PARAMS}")

    def dataset_hash(self, data: DataSettings) -> str:
        """That of the dataset in dvc.lock, if it was prepared with these settings."""
        locked = self._locked("prepare")
        same = (
            locked and DataSettings.model_validate(locked["params"]["params.yaml"]["data"]) == data
        )
        return locked["outs"][0]["md5"] if same else ""

    def copy_splits(self, out: Path) -> None:
        """Write the splits that dvc.lock names to `out`, if it names any and they are stored."""
        if locked := self._locked("split"):
            try:
                pull_hash(self.folder, locked["outs"][0]["md5"], out)
            except NotStored:
                print("The revision's splits are not in the DVC remote, and are drawn afresh.")

    def pull(self, path: str) -> None:
        """Make sure of a file or folder that is either in git or in the DVC remote."""
        if not (self.folder / Path(path).expanduser()).exists():
            pull_path(self.folder, Path(path))

    def _locked(self, stage: str) -> Any:
        lock = self.folder / "dvc.lock"
        return read_yaml(lock)["stages"].get(stage) if lock.is_file() else None
