"""Install everything into .venv, then run the demo or the tests. Needs only Python 3.11+."""

import argparse
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def call(program: str, *arguments: str) -> None:
    # DVC's stages look for `tongueseg` on PATH.
    variables = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    if code := subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT, env=variables):
        sys.exit(code)


def install() -> None:
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(lists + bytes(ROOT)).hexdigest()[:16]}"
    if not stamp.exists():
        print(f"Installing into {ENVIRONMENT}. This takes a few minutes.", flush=True)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        call("python", "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", ".[dev]")
        for outdated in ENVIRONMENT.glob("installed-*"):
            outdated.unlink()
        stamp.touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["demo", "test", "install"])
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for dvc repro or pytest")
    options = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036  (this file runs before anything is installed)
        sys.exit("tongueseg needs Python 3.11 or newer.")
    install()
    if options.task == "test":
        call("pytest", "--numprocesses=2", "--dist=loadfile", *options.arguments)
    elif options.task == "demo":
        if not (ROOT / ".git").exists():  # a downloaded ZIP
            (ROOT / ".dvc/config.local").touch()
            call("dvc", "config", "--local", "core.no_scm", "true")
        call("dvc", "repro", *options.arguments)


if __name__ == "__main__":
    main()
