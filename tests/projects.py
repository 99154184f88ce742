"""Small real projects, and commands run as a user runs them."""

import os
import subprocess
import sysconfig

from tongueseg import project

TINY = {
    "network.size": 64,
    "network.widths": [8, 16, 24],
    "split.folds": 2,
    "split.holdout": 0.25,
    "training.batch": 8,
    "training.final_factor": 1,
    "pretrain.schedule": "100 steps",
    "finetune.schedule": "10 steps",
    "demo.photos": 24,
}


def environment(changes=None):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    return os.environ | {"PATH": path} | (changes or {})


def run(*command, cwd=None, env=None, fails=False):
    """Returns all that the command printed. A refusal must come without a traceback."""
    result = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=environment(env),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=900,
    )
    assert (result.returncode != 0) == fails, result.stdout
    assert "Traceback" not in result.stdout, result.stdout
    return result.stdout


def make_project(folder, changes=None, sources=()):
    project.init(folder, [str(source) for source in sources], TINY | (changes or {}))
    return folder
