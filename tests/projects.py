"""Small real projects, and commands run as a user runs them."""

import os
import re
import subprocess
import sysconfig
from contextlib import chdir

from ruamel.yaml import YAML

from tongueseg import project
from tongueseg.config import apply_changes, read_yaml
from tongueseg.fingerprints import STAGES
from tongueseg.stages.local import run_stage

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


def build(folder, stages=STAGES):
    """Run a project's stages in this process, which spares their start-up."""
    with chdir(folder):
        for stage in stages:
            run_stage(stage)
    return folder


def change(folder, changes):
    params = folder / "params.yaml"
    YAML().dump(apply_changes(read_yaml(params), changes), params)


def rerun_stages(output):
    return re.findall(r"Running stage '(\w+)'", output)[1:]  # the first is always `fingerprint`
