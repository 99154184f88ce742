"""What the benchmarks have in common."""

import os
import re
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from tongueseg.data.dataset import Dataset
from tongueseg.data.settings import DataSettings
from tongueseg.evaluation.latency import describe_machine
from tongueseg.stages.prepare import prepare

PROGRAMS = sysconfig.get_path("scripts")


def print_machine() -> None:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{describe_machine()}, {names[0] if names else 'unnamed processor'}\n", flush=True)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def spread(values: Iterable[float]) -> str:
    low, median, high = np.percentile(list(values), [10, 50, 90])
    return f"{median:.2f} ({low:.2f} to {high:.2f})"


def prepared(folder: Path, scratch: Path) -> Dataset:
    return prepare(DataSettings(sources=[str(folder)]), scratch, quiet=True)


def environment(changes: Mapping[str, str] | None = None) -> dict[str, str]:
    return {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", **(changes or {})}


def timed(*command: object, cwd: Path | None = None) -> float:
    """Seconds that a command takes, as a user would run it."""
    began = time.perf_counter()
    result = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment(), capture_output=True, text=True
    )
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    return time.perf_counter() - began
