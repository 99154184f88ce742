"""Commands on the model registry."""

import json
import os
import sys
from typing import Annotated

from typer import Argument, Option

from tongueseg.cli.models import Json
from tongueseg.cli.printing import figure, print_metrics, print_table
from tongueseg.errors import TonguesegError

Reason = Annotated[str, Option(help="Why; recorded on the version.")]


def models(as_json: Json = False) -> None:
    """List the registered versions."""
    from tongueseg.registry.store import connected
    from tongueseg.registry.versions import Registry

    with connected() as client:
        versions = Registry(client).versions()
    if as_json:
        rows = [{"version": each.number, "aliases": each.aliases, **each.tags} for each in versions]
        print(json.dumps(rows, indent=2))
        return
    print_table(
        ["version", "aliases", "network", "cv IoU", "hold-out IoU", "ms", "dataset"],
        [
            [
                each.number + (" (demo)" if each.tags.get("demo") == "true" else ""),
                ", ".join(each.aliases) or None,
                each.tags.get("network"),
                figure(each.tags.get("cv.iou"), 100),
                figure(each.tags.get("holdout.iou"), 100),
                figure(each.tags.get("latency.median_ms")),
                each.tags.get("dataset.dvc_hash", "")[:12],
            ]
            for each in versions
        ],
    )


def promote(
    version: Annotated[str, Argument(help="A version's number or alias.")] = "challenger",
    dry_run: Annotated[bool, Option("--dry-run", help="Compare, and change nothing.")] = False,
    force: Annotated[bool, Option("--force", help="Overrule a refusal; needs --reason.")] = False,
    reason: Reason = "",
) -> None:
    """Make a version the champion, if it passes the rules in params.yaml."""
    from tongueseg import project
    from tongueseg.config import Settings
    from tongueseg.registry.store import project_folder
    from tongueseg.stages.promote import promote

    params = project_folder() / project.PARAMS
    settings = Settings.load(params) if params.exists() else Settings()
    outcome = promote(settings.promote, version, reason, force, dry_run)
    comparison, number = outcome.comparison, outcome.candidate.number
    champion = outcome.champion.number if outcome.champion else "none"
    print(f"Candidate: version {number}. Champion: {champion}.")
    if comparison.figures:
        print_metrics(comparison.figures)
    for check in comparison.checks:
        print(f"{'pass' if check.passed else 'FAIL'}  {check.text}")
    if not (comparison.passed or force):
        raise TonguesegError(f"Version {number} is refused.")
    print(f"Version {number} is now the champion." if outcome.promoted else "Nothing was changed.")


def rollback(reason: Reason = "no reason given") -> None:
    """Restore the previous champion."""
    from tongueseg.registry.store import connected
    from tongueseg.registry.versions import Registry

    with connected() as client:
        demoted, restored = Registry(client).rollback(reason)
    print(f"Version {restored.number} is the champion again, in place of {demoted.number}.")


def ui(port: int = 5000) -> None:
    """Open MLflow's web pages on this project's store, for this machine only."""
    from tongueseg.registry.store import open_local_store

    if os.environ.get("MLFLOW_TRACKING_URI", "").startswith("http"):
        raise TonguesegError("MLFLOW_TRACKING_URI names a server. Open that address in a browser.")
    store = os.environ.get("MLFLOW_TRACKING_URI") or open_local_store(create=False)
    print(f"Open http://127.0.0.1:{port}. Ctrl-C stops it.", flush=True)
    options = f"--host 127.0.0.1 --port {port} --workers 1 --no-serve-artifacts".split()
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", store, *options]
    os.execve(sys.executable, command, os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"})
