"""Commands that use a model or describe the networks."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from tongueseg.cli.printing import print_metrics, print_table

Model = Annotated[str, Option(help="An ONNX file, or a URI: models:/tongue-segmenter@champion.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
DEMO_WARNING = "This is a demo model, trained on generated pictures. It is not for real photos."


class Kind(StrEnum):
    masks = "masks"
    cutouts = "cutouts"
    overlays = "overlays"
    labelme = "labelme"


def predict(
    photos: Annotated[list[Path], Argument(metavar="PHOTO_OR_DIR...")],
    model: Model,
    out: Annotated[Path, Option(metavar="DIR")],
    write: Annotated[
        list[Kind] | None, Option(help="What to write; repeatable. The default is masks.")
    ] = None,
) -> None:
    """Segment photos. DIR/predictions.csv lists them, the least certain first."""
    from tongueseg.inference.many import predict_files

    rows = predict_files(model, photos, out, write or [Kind.masks])
    errors = [row["error"] for row in rows if row["error"]]
    for message in errors + [DEMO_WARNING] * bool(rows[0]["demo"]):
        print(message, file=sys.stderr)
    found = sum(bool(row["found"]) for row in rows)
    print(f"Found a tongue in {found} of {len(rows)} photos; {len(errors)} failed. See {out}.")
    raise Exit(1 if errors else 0)


def score(
    sources: Annotated[list[str], Argument(metavar="SOURCE...")],
    model: Model,
    as_json: Json = False,
    unseen: Annotated[bool, Option("--unseen", help="Leave out photos it trained on.")] = False,
    tongue_label: Annotated[
        list[str] | None, Option(help="A label that means the tongue; repeatable.")
    ] = None,
    skip_bad: Annotated[bool, Option("--skip-bad", help="Leave out bad files.")] = False,
) -> None:
    """Measure a model on labelled photos."""
    from tongueseg.config import validate
    from tongueseg.data.settings import DataSettings
    from tongueseg.stages.score import score

    options = {"sources": sources, "tongue_labels": tongue_label, "skip_bad": skip_bad}
    figures = score(model, validate(DataSettings, options, "the options"), unseen)
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        print_metrics({"value": figures})
    if figures["demo"]:
        print(DEMO_WARNING, file=sys.stderr)
    if seen := figures["trained_on"]:
        print(f"It trained on {seen} of these photos; --unseen leaves them out.", file=sys.stderr)


def networks(
    as_json: Json = False,
    size: Annotated[int, Option(min=64, help="The side at which operations are counted.")] = 512,
) -> None:
    """List the networks, with their parameters, operations and size."""
    from tongueseg.networks.catalog import describe_networks

    rows = describe_networks(size)
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    print_table(
        ["name", "parameters", f"G multiply-adds at {size}", "MB"],
        [
            [r["name"], f"{r['parameters']:,}", f"{r['multiply_adds'] / 1e9:.2f}", r["size_mb"]]
            for r in rows
        ],
    )
