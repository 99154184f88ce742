"""Progress with time remaining: bars on a terminal, a plain line now and then elsewhere."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Self, TypeVar

from rich import progress
from rich.console import Console

SECONDS_BETWEEN_LINES = 20
Item = TypeVar("Item")


class Progress:
    def __init__(self) -> None:
        console = Console(stderr=True)
        self._plain = not console.is_terminal
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
            progress.TextColumn("{task.fields[note]}", markup=False),
            console=console,
        )
        self._tasks: dict[str, progress.TaskID] = {}
        self._last_line: dict[str, float] = {}

    def __enter__(self) -> Self:
        if not self._plain:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._plain:
            self._bars.stop()

    def show(self, name: str, done: int, total: int, note: str = "") -> None:
        if name not in self._tasks:
            self._tasks[name] = self._bars.add_task(name, total=total, completed=done, note=note)
            self._last_line[name] = time.monotonic()
        self._bars.update(self._tasks[name], completed=done, note=note)
        if self._plain and time.monotonic() - self._last_line[name] > SECONDS_BETWEEN_LINES:
            self._last_line[name] = time.monotonic()
            left = timedelta(seconds=self._bars.tasks[self._tasks[name]].time_remaining or 0)
            print(f"{name}: {done}/{total}, {left} left  {note}".rstrip(), file=sys.stderr)


def track(items: Iterable[Item], name: str, total: int) -> Iterator[Item]:
    with Progress() as bars:
        for done, item in enumerate(items, start=1):
            yield item
            bars.show(name, done, total)
