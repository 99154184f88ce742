"""Progress with time remaining: bars on a terminal, a plain line now and then elsewhere."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Self, TypeVar

from rich import progress
from rich.console import Console

from tongueseg.files import available_cores

SECONDS_BETWEEN_LINES = 20
Item = TypeVar("Item")
Result = TypeVar("Result")


class Progress:
    def __init__(self) -> None:
        console = Console(stderr=True)
        self._plain = not console.is_terminal
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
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

    def show(self, name: str, done: int, total: int) -> None:
        if name not in self._tasks:
            self._tasks[name] = self._bars.add_task(name, total=total, completed=done)
            self._last_line[name] = time.monotonic()
        self._bars.update(self._tasks[name], completed=done)
        if self._plain and time.monotonic() - self._last_line[name] > SECONDS_BETWEEN_LINES:
            self._last_line[name] = time.monotonic()
            left = timedelta(seconds=self._bars.tasks[self._tasks[name]].time_remaining or 0)
            print(f"{name}: {done}/{total}, {left} left", file=sys.stderr)


def track(items: Iterable[Item], name: str, total: int) -> Iterator[Item]:
    with Progress() as bars:
        for done, item in enumerate(items, start=1):
            yield item
            bars.show(name, done, total)


def map_on_cores(
    work: Callable[[Item], Result], items: Collection[Item], name: str
) -> list[Result]:
    """`work` for each item, a thread a core, in order."""
    pool = ThreadPoolExecutor(available_cores())
    try:
        return list(track(pool.map(work, items), name, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
