"""The run's record in MLflow, and the model's place in the registry."""

from kfp.dsl import Artifact, Dataset, Input, Markdown, Model, Output

from tongueseg.components.base import component


@component
def open_run(
    plan: str, kubeflow_run: str, dataset: Input[Dataset], splits: Input[Artifact]
) -> None:
    """Open the parent MLflow run."""
    from tongueseg.stages import cluster

    cluster.open_run(plan, dataset.path, splits.path, kubeflow_run)


@component
def register(
    plan: str,
    dataset: Input[Dataset],
    splits: Input[Artifact],
    evaluation: Input[Artifact],
    model: Input[Model],
) -> str:
    """Make the model the challenger, and return its version."""
    from tongueseg.stages import cluster

    return cluster.register(plan, dataset.path, splits.path, evaluation.path, model.path)


@component
def promote(plan: str, version: str, dataset: Input[Dataset], verdict: Output[Markdown]) -> bool:
    """Make the version the champion, if it passes the gate of `tongueseg promote`."""
    from tongueseg.stages import cluster

    return cluster.promote(plan, version, dataset.path, verdict.path)


@component
def close_run(mlflow_uri: str, kubeflow_run: str) -> None:
    """Close as failed any MLflow run that the pipeline has left open."""
    from tongueseg.stages import cluster

    cluster.close_run(mlflow_uri, kubeflow_run)
