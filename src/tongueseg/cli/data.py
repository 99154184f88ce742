"""`tongueseg prepare` and `tongueseg split`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option

from tongueseg.errors import TonguesegError

if TYPE_CHECKING:
    from tongueseg.sections import Section

Settings = TypeVar("Settings", bound="Section")


def prepare(
    sources: Annotated[list[str], Argument(help="Folders of photos and labels, or single photos.")],
    out: Annotated[Path, Option(help="The dataset's folder.")],
    tongue_label: Annotated[
        list[str] | None, Option(help="Another name for the tongue; * is any text. Repeatable.")
    ] = None,
    skip_bad: Annotated[bool, Option("--skip-bad", help="Leave out and record bad files.")] = False,
) -> None:
    """Check photos and labels, and write them as a dataset."""
    from tongueseg.data.settings import DataSettings
    from tongueseg.stages.prepare import prepare

    prepare(
        _settings(DataSettings, sources=sources, tongue_labels=tongue_label, skip_bad=skip_bad), out
    )


def split(
    dataset: Annotated[Path, Argument(help="A folder made by `tongueseg prepare`.")],
    out: Annotated[Path, Option(help="The CSV file. If it exists, its hold-out is kept.")],
    folds: Annotated[int | None, Option(help="0 for none.", show_default="5")] = None,
    holdout: Annotated[
        float | None, Option(help="The share held out; 0 for none.", show_default="0.15")
    ] = None,
    holdout_source: Annotated[str | None, Option(help="Hold out this source instead.")] = None,
    subject_pattern: Annotated[
        str | None, Option(help="A regular expression that finds the subject in a file's name.")
    ] = None,
    subject_folders: Annotated[
        bool, Option("--subject-folders", help="Each sub-folder is one subject.")
    ] = False,
    subject_table: Annotated[
        str | None, Option(help="A CSV file with the columns photo and subject.")
    ] = None,
) -> None:
    """Choose a hold-out and folds that no subject and no copy of a photo crosses."""
    from tongueseg.data.settings import SplitSettings
    from tongueseg.stages.split import split

    settings = _settings(
        SplitSettings,
        folds=folds,
        holdout=holdout,
        holdout_source=holdout_source,
        subject_pattern=subject_pattern,
        subject_folders=subject_folders,
        subject_table=subject_table,
    )
    split(settings, dataset, out)


def _settings(section: type[Settings], **options: object) -> Settings:
    from pydantic import ValidationError

    try:
        return section(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise TonguesegError("\n".join(faults)) from None
