"""Training one fold, or the final model.

`gpu_type` is an argument only because the compiler leaves a resource's parameter dangling
inside a loop unless the task takes it too.
"""

from kfp.dsl import Artifact, Dataset, Input, Model, Output

from tongueseg.components.base import component


@component
def pretrain(
    fold_plan: str,
    gpus: str,
    gpu_type: str,
    dataset: Input[Dataset],
    splits: Input[Artifact],
    model: Output[Model],
) -> None:
    """Train on the fold's labelled photos."""
    from tongueseg.stages import cluster

    cluster.train("pretrain", fold_plan, gpus, dataset.path, splits.path, model.path)


@component
def finetune(
    fold_plan: str,
    gpus: str,
    gpu_type: str,
    dataset: Input[Dataset],
    splits: Input[Artifact],
    pretrained: Input[Model],
    model: Output[Model],
) -> None:
    """Carry on with the unlabelled photos too."""
    from tongueseg.stages import cluster

    paths = dataset.path, splits.path, model.path, pretrained.path
    cluster.train("finetune", fold_plan, gpus, *paths)
