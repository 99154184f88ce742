"""The pipeline's graph. `tongueseg kubeflow compile --out pipeline/pipeline.yaml` compiles it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kfp import compiler, dsl

from tongueseg.components import data, registry, results, training
from tongueseg.pipeline.pods import Pods


@contextmanager
def compiled(pods: Pods) -> Iterator[Path]:
    """The pipeline as a temporary YAML file."""
    with TemporaryDirectory(prefix="tongueseg-") as scratch:
        path = Path(scratch, "pipeline.yaml")
        compiler.Compiler().compile(build(pods), str(path))
        yield path


def build(pods: Pods) -> dsl.base_component.BaseComponent:
    @dsl.pipeline(name="tongueseg")
    def tongueseg(
        mlflow_uri: str,
        settings: str = "{}",
        repository: str = "",
        revision: str = "HEAD",
        gpus: str = "0",  # text, since the server reads a resource's parameter only as text
        gpu_type: str = "nvidia.com/gpu",
        promote: bool = False,
        on_cluster: bool = True,
    ) -> None:
        """From tongue photos to a registered segmentation model.

        Args:
            mlflow_uri: The MLflow server, as pods see it.
            settings: JSON changes to the revision's params.yaml, or else to the defaults.
            repository: A git repository with a tongueseg project at its root.
            revision: A branch, a tag or a full commit hash.
            gpus: How many GPUs each training gets.
            gpu_type: The GPUs' Kubernetes resource name.
            promote: Make the model the champion if it passes the gate.
            on_cluster: Refuse stores and paths that are of no use to a pod.
        """
        this_run = dsl.PIPELINE_JOB_ID_PLACEHOLDER
        closing = pods.light(registry.close_run(mlflow_uri=mlflow_uri, kubeflow_run=this_run))
        with dsl.ExitHandler(closing, name="photos to model"):
            planned = pods.light(
                data.make_plan(
                    settings=settings,
                    repository=repository,
                    revision=revision,
                    mlflow_uri=mlflow_uri,
                    on_cluster=on_cluster,
                )
            )
            plan = planned.outputs["plan"]
            dataset = pods.heavy(data.prepare(origin=planned.outputs["origin"])).outputs["dataset"]
            split = pods.heavy(data.split(plan=plan, dataset=dataset))
            photos = {"dataset": dataset, "splits": split.outputs["splits"]}
            opened = pods.light(registry.open_run(plan=plan, kubeflow_run=this_run, **photos))

            with dsl.ParallelFor(split.outputs["Output"], name="folds") as fold_plan:
                job = {"fold_plan": fold_plan, "gpus": gpus, "gpu_type": gpu_type, **photos}
                pretraining = training.pretrain(**job).after(opened)
                pretrained = pods.training(pretraining, gpus, gpu_type).output
                finetuning = training.finetune(pretrained=pretrained, **job)
                finetuned = pods.training(finetuning, gpus, gpu_type).output

            evaluation = pods.heavy(
                results.evaluate(
                    pretrained=dsl.Collected(pretrained),
                    finetuned=dsl.Collected(finetuned),
                    **photos,
                )
            ).outputs["evaluation"]
            exported = pods.heavy(results.export(dataset=dataset, evaluation=evaluation))
            model = exported.outputs["model"]
            registered = pods.light(
                registry.register(plan=plan, evaluation=evaluation, model=model, **photos)
            )
            with dsl.If(promote == True, name="promotion"):  # noqa: E712 (KFP compiles the ==)
                gate = registry.promote(plan=plan, version=registered.output, dataset=dataset)
                pods.heavy(gate).set_caching_options(False)

    return tongueseg
