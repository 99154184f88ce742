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
    paths = dataset.path, splits.path, before, after, evaluation.path, metrics.path
    metrics.metadata.update(cluster.evaluate(*paths))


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

    paths = dataset.path, evaluation.path, model.path, latency.path, report.path
    latency.metadata.update(cluster.export(*paths))
