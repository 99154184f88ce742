"""A project folder: where things are in it, and making a new one."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

import tongueseg
from tongueseg.config import Settings, apply_changes, read_yaml, validate
from tongueseg.data.sources import Source
from tongueseg.errors import TonguesegError

# Relative to the project folder, as in dvc.yaml.
PARAMS = Path("params.yaml")
OUTPUTS = Path("outputs")
DATASET = OUTPUTS / "dataset"
SPLITS = OUTPUTS / "splits.csv"
EVALUATION = OUTPUTS / "evaluation"
METRICS = OUTPUTS / "metrics.json"
REGISTERED = OUTPUTS / "registered.json"
SCRATCH = Path(".tongueseg")
FINGERPRINTS = SCRATCH / "fingerprints"
CACHE = SCRATCH / "cache"

PRESETS = Path(__file__).with_name("presets")
# outputs/ and the registry hold patient data, which is for DVC's remote and not for git.
NOT_FOR_GIT = {
    ".gitignore": "/outputs/\n/studies/*/\n/.tongueseg/\n/dvc_plots/\n/mlflow.db*\n/mlruns/\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
}


def shipped(name: str) -> Path:
    """One of the repository's root files that the package carries."""
    return Path(tongueseg.__path__[-1]) / name


def read_preset(name: str) -> dict[str, Any]:
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    if name not in presets:
        raise TonguesegError(f"There is no preset {name!r}. Choose from {', '.join(presets)}.")
    return dict(read_yaml(presets[name]).items())


def init(folder: Path, sources: Sequence[str], changes: Mapping[str, Any]) -> Settings:
    """Make a folder in which `dvc repro` runs. Nothing that exists is changed."""
    params = apply_changes(read_yaml(shipped("params.yaml")), changes)
    params["data"]["sources"].extend(seen_from(folder, source) for source in sources)
    settings = validate(Settings, params, "the options")
    copied = ("dvc.yaml", ".dvcignore", ".dvc/config")
    if taken := [name for name in (PARAMS, OUTPUTS, *copied) if (folder / name).exists()]:
        raise TonguesegError(f"{folder} already has {taken[0]}. Choose another folder.")

    (folder / ".dvc").mkdir(parents=True, exist_ok=True)
    for name in copied:
        shutil.copyfile(shipped(name), folder / name)
    for name, patterns in NOT_FOR_GIT.items():
        if not (folder / name).exists():
            (folder / name).write_text(patterns, encoding="utf-8")
    writer = YAML()
    writer.width = 1000
    writer.dump(params, folder / PARAMS)
    if not start_git(folder):
        (folder / ".dvc/config.local").write_text("[core]\n    no_scm = true\n", encoding="utf-8")
    return settings


def seen_from(folder: Path, source: str) -> str:
    """The source's path for params.yaml: relative if it would move with the project."""
    if "://" in source:
        return source
    path = Source.local(source).path
    if folder.resolve().is_relative_to(path):
        raise TonguesegError(f"Make the project outside {source}, or its outputs become photos.")
    inside = path.is_relative_to(folder.resolve())
    return (path.relative_to(folder.resolve()) if inside else path).as_posix()


def start_git(folder: Path) -> bool:
    """Put the folder under git, unless a repository around it already tracks it."""
    if not shutil.which("git"):
        return False
    not_ignored = 1
    if git(folder, "check-ignore", "dvc.yaml").returncode == not_ignored:
        return True
    return git(folder, "init").returncode == 0


def git_commit(folder: Path) -> str:
    return (
        git(folder, "rev-parse", "-q", "--verify", "HEAD").stdout.strip()
        if shutil.which("git")
        else ""
    )


def git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
