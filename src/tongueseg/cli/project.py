"""Commands that make a project folder or work in one."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    data: Annotated[
        list[str] | None, Option(metavar="PATH", help="A folder of photos and labels; repeatable.")
    ] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="pool-unet or tife.")] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting, as in split.folds=0; repeatable."),
    ] = None,
) -> None:
    """Make a project folder in which `dvc repro` runs. Without --data it is a demo."""
    from tongueseg import project
    from tongueseg.config import parse_changes

    values = (project.read_preset(preset) if preset else {}) | parse_changes(changes or [])
    settings = project.init(folder, data or [], values)
    kind = "project" if settings.data.sources else "demo project, on generated photos,"
    print(f"Made a {kind} in {folder}. Next:\n  cd {shlex.quote(str(folder))} && dvc repro")


def stage(name: str) -> None:
    """Run one stage in this project folder, as `dvc repro` does."""
    from tongueseg.stages.local import run_stage

    run_stage(name)


def study(
    study: Annotated[str, Argument(help="A YAML file, or a paper's study: pool-unet or tife.")],
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting for all variants; repeatable."),
    ] = None,
    seeds: Annotated[int | None, Option(min=1, help="In place of the study's own number.")] = None,
    only: Annotated[
        list[str] | None, Option(metavar="VARIANT", help="Run just this variant; repeatable.")
    ] = None,
) -> None:
    """Compare variants of the settings on this project's photos, into studies/NAME."""
    from tongueseg.config import parse_changes
    from tongueseg.studies.design import Study
    from tongueseg.studies.run import run_study

    design = Study.load(study).narrowed(parse_changes(changes or []), seeds, only or [])
    tables = run_study(design)
    print(f"{tables.read_text('utf-8')}\nTables and plots are in {tables.parent}.")
