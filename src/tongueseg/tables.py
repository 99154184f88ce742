"""CSV files that a spreadsheet opens safely and that read back unchanged."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tongueseg.files import replacing

# A spreadsheet runs such a cell as a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def write_csv(path: Path, rows: Iterable[Mapping[str, object]], bom: bool = True) -> None:
    """Excel needs the byte-order mark to show Chinese; files that programs read leave it out."""
    rows = list(rows)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    encoding = "utf-8-sig" if bom else "utf-8"
    with (
        replacing(path) as draft,
        draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows({column: _as_text(cell) for column, cell in row.items()} for row in rows)


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [
            {column: _as_written(cell) for column, cell in row.items() if column is not None}
            for row in csv.DictReader(file, restval="")
        ]


def _as_text(cell: object) -> object:
    text = str(cell) if isinstance(cell, Path) else cell
    return f"'{text}" if isinstance(text, str) and FORMULA.match(text) else text


def _as_written(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA.match(cell) else cell
