"""From a request to a dataset and its splits."""

from typing import NamedTuple

from kfp.dsl import Artifact, Dataset, Input, Output

from tongueseg.components.base import component


@component
def make_plan(
    settings: str, repository: str, revision: str, mlflow_uri: str, on_cluster: bool
) -> NamedTuple("Planned", [("plan", str), ("origin", str)]):  # type: ignore[valid-type]
    """Check the settings, pin the revision, and hash the data and the code."""
    from tongueseg.stages import cluster

    return cluster.make_plan(settings, repository, revision, mlflow_uri, on_cluster)


@component
def prepare(origin: str, dataset: Output[Dataset]) -> None:
    """Pull the prepared dataset, or prepare the photos."""
    from tongueseg.stages import cluster

    dataset.metadata.update(cluster.prepare(origin, dataset.path))


@component
def split(plan: str, dataset: Input[Dataset], splits: Output[Artifact]) -> list[str]:
    """Draw the hold-out and the folds, and plan a training for each."""
    from tongueseg.stages import cluster

    return cluster.split(plan, dataset.path, splits.path)
