"""The `tongueseg` command. Commands import their libraries when they run, so start-up is quick."""

import logging
import signal
import sys

import typer

from tongueseg.cli import data, kubeflow, models, project, registry
from tongueseg.errors import TonguesegError

app = typer.Typer(
    help="From a clinic's tongue photos and labels to a registered segmentation model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    project.init,
    data.prepare,
    data.split,
    models.predict,
    models.score,
    models.networks,
    registry.models,
    registry.promote,
    registry.rollback,
    registry.ui,
    project.study,
    project.stage,
):
    app.command()(command)
app.add_typer(kubeflow.app, name="kubeflow")


def main() -> None:
    logging.basicConfig(format="%(message)s")
    # Being told to stop tidies up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="tongueseg")
    except (TonguesegError, OSError) as error:
        sys.exit(f"Error: {error}")
