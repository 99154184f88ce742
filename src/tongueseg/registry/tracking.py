"""One parent run, a child run a fold, and their curves."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param

from tongueseg.errors import TonguesegError
from tongueseg.registry.store import MODEL, connected

KEY = "tongueseg.key"
Point = Mapping[str, float]


def flatten(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in tree.items():
        nested = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{name}.") if nested else {f"{prefix}{name}": value}
    return flat


def numbers(tree: Mapping[str, Any]) -> dict[str, float]:
    return {name: value for name, value in flatten(tree).items() if type(value) in (int, float)}


class Runs:
    """The runs of one pipeline run. Any process that knows the `key` finds the same ones."""

    def __init__(self, client: MlflowClient, key: str, experiment: str = MODEL) -> None:
        self.client, self.key = client, key
        found = client.get_experiment_by_name(experiment)
        self.experiment = found.experiment_id if found else client.create_experiment(experiment)
        self._ids: dict[str, str] = {}
        self._logged: dict[tuple[str, str], set[int]] = {}

    def open(self, settings: Mapping[str, Any], demo: bool, name: str | None = None) -> str:
        """Start the parent run, or carry on with it."""
        title = name or f"{'demo' if demo else settings['network']['name']}-{self.key[:8]}"
        parent = self._find_or_create(self.key, title, {"demo": str(demo).lower()})
        trained_with = flatten({name: settings[name] for name in settings.keys() - {"promote"}})
        self.client.log_batch(parent, params=[Param(k, str(v)) for k, v in trained_with.items()])
        self.client.update_run(parent, status="RUNNING")
        return parent

    def child(self, fold: str) -> str:
        name = f"fold-{fold}" if fold.isdigit() else fold
        tags = {"mlflow.parentRunId": self._ids[self.key], "fold": fold}
        return self._find_or_create(f"{self.key}/{fold}", name, tags)

    def log_curve(self, stage: str, fold: str, points: Iterable[Point]) -> None:
        """Log the points that the fold's run does not have yet."""
        run = self.child(fold)
        if (stage, fold) not in self._logged:
            history = self.client.get_metric_history(run, f"{stage}/loss")
            self._logged[stage, fold] = {metric.step for metric in history}
        logged, now = self._logged[stage, fold], int(1000 * time.time())
        new = {int(point["step"]): point for point in points if int(point["step"]) not in logged}
        metrics = [
            Metric(f"{stage}/{name}", value, now, step)
            for step, point in new.items()
            for name, value in numbers(point).items()
            if name != "step" and not math.isnan(value)
        ]
        self.client.log_batch(run, metrics)
        logged.update(new)

    def log_figures(self, run: str, figures: Mapping[str, Any], model: str | None = None) -> None:
        now = int(1000 * time.time())
        metrics = [Metric(k, v, now, 0, model_id=model) for k, v in numbers(figures).items()]
        self.client.log_batch(run, metrics)

    def close(self, status: str) -> None:
        """End the runs that are still open, or with FINISHED all of them."""
        query = f"tags.`{KEY}` LIKE '{self.key}%'"
        for run in self.client.search_runs([self.experiment], query):
            if status == "FINISHED" or run.info.status == "RUNNING":
                self.client.set_terminated(run.info.run_id, status)

    def _find_or_create(self, key: str, name: str, tags: Mapping[str, str]) -> str:
        if key not in self._ids:
            found = self.client.search_runs([self.experiment], f"tags.`{KEY}` = '{key}'")
            tags = {KEY: key, **tags}
            run = found[0] if found else self.client.create_run(self.experiment, None, tags, name)
            self._ids[key] = run.info.run_id
        return self._ids[key]


@contextmanager
def live_curves(
    key: str, settings: Mapping[str, Any], demo: bool
) -> Iterator[Callable[[str, str, Point], None]]:
    """Open the parent run and yield a function that logs a stage's, a fold's, new point.

    MLflow never holds training up or stops it: `register` logs whatever was missed.
    """
    runs: Runs | None = None
    failed = False

    def attempt(action: Callable[[Runs], object]) -> None:
        nonlocal runs, failed
        if failed:
            return
        try:
            with connected(create=True) as client:
                runs = runs or Runs(client, key)
                action(runs)
        except TonguesegError as error:
            failed = True
            logging.getLogger(__name__).warning("Training goes on without live curves. %s", error)

    def log(stage: str, fold: str, point: Point) -> None:
        background.submit(attempt, lambda runs: runs.log_curve(stage, fold, [point]))

    attempt(lambda runs: runs.open(settings, demo))
    with ThreadPoolExecutor(1) as background:
        yield log


def close_as_failed(key: str) -> None:
    with connected(create=True) as client:
        Runs(client, key).close("FAILED")
