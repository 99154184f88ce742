"""From trained folds to metrics, a report and one ONNX file."""

from kfp.dsl import HTML, Artifact, Dataset, Input, Metrics, Model, Output

from tongueseg.components.base import component


@component
def evaluate(
    dataset: Input[Dataset],
    splits: Input[Artifact],
    pretrained: Input[list[Model]],
    finetuned: Input[list[Model]],
    evaluation: Output[Artifact],
    metrics: Output[Metrics],
) -> None:
    """Score every model on photos that it has not seen."""
    from tongueseg.stages import cluster

    before, after = ([model.path for model in models] for models in (pretrained, finetuned))
    figures = cluster.evaluate(dataset.path, splits.path, before, after, evaluation.path)
    metrics.metadata.update(figures)


@component
def export(
    dataset: Input[Dataset],
    evaluation: Input[Artifact],
    model: Output[Model],
    latency: Output[Metrics],
    report: Output[HTML],
) -> None:
    """Write the ONNX file, time it, and render the report."""
    from tongueseg.stages import cluster

    latency.metadata.update(cluster.export(dataset.path, evaluation.path, model.path, report.path))
