"""Tables for people."""

from collections.abc import Iterable, Sequence


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [heading, *(["-" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def figure(value: float | str | None, scale: float = 1) -> str | None:
    """Counts as they are, and measurements to two decimals."""
    if value is None or isinstance(value, int):
        return value if value is None else str(value)
    return f"{scale * float(value):.2f}"


def print_metrics(columns: dict[str, dict[str, float | None]]) -> None:
    """A row a metric, with shares as percentages."""
    in_own_units = ("hausdorff95", "median_ms", "p95_ms")
    rows = [
        [
            name,
            *(figure(each[name], 1 if name in in_own_units else 100) for each in columns.values()),
        ]
        for name in next(iter(columns.values()))
    ]
    print_table(["", *columns], rows)
