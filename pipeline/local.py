"""Running the compiled pipeline on this machine, with a process for each pod."""

import builtins
import warnings
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kfp import components, local

from tongueseg.errors import TonguesegError


def run_locally(pipeline: Path, arguments: Mapping[str, Any], root: Path) -> None:
    """Artifacts go under `root`, where a later run finds the tasks that it can skip."""
    if "python3" in str([root.absolute(), arguments]):
        raise TonguesegError(
            "KFP's local runner rewrites `python3` wherever it occurs. "
            "Use folders and settings without that word."
        )
    plain_print = builtins.print
    with TemporaryDirectory(prefix="tongueseg-") as workspace, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="kfp")  # that images and resources do not apply
        runner = local.SubprocessRunner(use_venv=False)
        local.init(runner, str(root), f"{workspace}/workspace", enable_caching=True)
        try:
            components.load_component_from_file(str(pipeline))(**arguments)
        except RuntimeError as error:
            raise TonguesegError(f"{error} Its message is above.") from None
        finally:
            builtins.print = plain_print  # the runner leaves its own, which indents
