"""The stages on the paths of Kubeflow's artifacts, as the components run them.

Each function imports its stage itself, so that no task waits for another's libraries.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from tongueseg.data.splits import FINAL
from tongueseg.data.versions import dvc_hash, refuse_credentials
from tongueseg.errors import TonguesegError
from tongueseg.files import digest, write_json, write_text
from tongueseg.stages.origin import Origin
from tongueseg.stages.plan import FoldPlan, Plan, fingerprinted, read_request
from tongueseg.stages.revision import Revision
from tongueseg.stages.run_key import run_key

KUBEFLOW_RUN = "kubeflow.run"  # the parent run's tag for the Kubeflow run that last opened it


@contextmanager
def task(mlflow_uri: str = "") -> Iterator[None]:
    """Use this MLflow server, if any, and end a refusal with its message and no traceback."""
    try:
        refuse_credentials(mlflow_uri, "MLflow server")
        if mlflow_uri:
            os.environ["MLFLOW_TRACKING_URI"] = mlflow_uri
        yield
    except (TonguesegError, OSError) as error:
        sys.exit(f"Error: {error}")


@contextmanager
def following(plan: str) -> Iterator[Plan]:
    parsed = Plan.model_validate_json(plan)
    with task(parsed.mlflow_uri):
        yield parsed


def make_plan(
    settings: str, repository: str, revision: str, mlflow_uri: str, on_cluster: bool
) -> tuple[str, str]:
    """The plan, and its origin alone, so that other settings leave `prepare` in the cache."""
    with task(mlflow_uri):
        plan = fingerprinted(read_request(settings, repository, revision, mlflow_uri, on_cluster))
    return plan.model_dump_json(), plan.origin.model_dump_json()


def prepare(origin: str, dataset: str) -> dict[str, str]:
    with task():
        Origin.model_validate_json(origin).make(Path(dataset))
    return {"dvc_hash": dvc_hash(Path(dataset))}


def split(plan_text: str, dataset: str, splits: str) -> list[str]:
    """Returns a plan for each model. The final one comes first, since it trains longest."""
    from tongueseg.stages.split import split

    with following(plan_text) as plan, beside_earlier_splits(plan, Path(splits)):
        folds = split(plan.settings.split, Path(dataset), Path(splits)).folds
    return [FoldPlan(fold=fold, plan=plan).model_dump_json() for fold in (FINAL, *folds)]


@contextmanager
def beside_earlier_splits(plan: Plan, splits: Path) -> Iterator[None]:
    """Work in the plan's revision, if any, with its splits copied so that the hold-out stays."""
    if not plan.origin.repository:
        yield
        return
    with Revision.open(plan.origin.repository, plan.origin.commit) as revision:
        revision.copy_splits(splits)
        if table := plan.settings.split.subject_table:
            revision.pull(table)
        with chdir(revision.folder):
            yield


def mlflow_key(plan: Plan, dataset: str, splits: str) -> str:
    """Not that of `dvc repro`, whose curves would mix with these."""
    return digest([run_key(plan.settings, Path(dataset), Path(splits)), KUBEFLOW_RUN])


def open_run(plan_text: str, dataset: str, splits: str, kubeflow_run: str) -> None:
    """Open the parent run once, before the folds could race to."""
    from tongueseg.data.dataset import Dataset
    from tongueseg.registry.store import connected
    from tongueseg.registry.tracking import Runs

    with following(plan_text) as plan, connected(create=True) as client:
        runs = Runs(client, mlflow_key(plan, dataset, splits))
        parent = runs.open(plan.settings.shareable(), Dataset.load(Path(dataset)).demo)
        client.set_tag(parent, KUBEFLOW_RUN, kubeflow_run)
        artifacts = client.get_run(parent).info.artifact_uri
        if plan.mlflow_uri and urlsplit(artifacts).scheme in ("", "file"):
            raise TonguesegError(
                f"MLflow has its clients write models to their own disk ({artifacts}), where they "
                "are lost with the pod. Give the server --artifacts-destination."
            )


def train(
    stage: str, fold_plan: str, gpus: str, dataset: str, splits: str, out: str, pretrained: str = ""
) -> None:
    import torch

    from tongueseg.stages.job import Job
    from tongueseg.stages.pod_training import train_in_pod

    item = FoldPlan.model_validate_json(fold_plan)
    with task(item.plan.mlflow_uri), TemporaryDirectory(prefix="tongueseg-") as cache:
        if (found := torch.cuda.device_count()) < int(gpus):
            raise TonguesegError(
                f"The run asks for {gpus} GPU(s), and torch finds {found}. Use the CUDA image."
            )
        data, start = (Path(dataset), Path(splits)), Path(pretrained) if pretrained else None
        job = Job(stage, item.plan.settings, *data, item.fold, Path(out), Path(cache), start)
        train_in_pod(job, mlflow_key(item.plan, dataset, splits), int(gpus))


def evaluate(
    dataset: str,
    splits: str,
    pretrained: Sequence[str],
    finetuned: Sequence[str],
    out: str,
    metrics: str,
) -> dict[str, float]:
    from tongueseg.registry.tracking import numbers
    from tongueseg.stages.evaluate import evaluate

    before, after = ([*map(Path, folders)] for folders in (pretrained, finetuned))
    with task():
        figures = evaluate(Path(dataset), Path(splits), before, after, Path(out), Path(metrics))
    return numbers(figures)


def export(dataset: str, evaluation: str, out: str, latency: str, report: str) -> dict[str, float]:
    from tongueseg.data.dataset import Dataset
    from tongueseg.evaluation.report import render_report
    from tongueseg.registry.tracking import numbers
    from tongueseg.stages.export import export

    with task():
        costs = export(Path(dataset), Path(evaluation), Path(out))
        # What Kubeflow's pages show has ids for file names, as in MLflow.
        page = render_report(Path(evaluation), Dataset.load(Path(dataset)), costs, with_names=False)
    write_json(Path(latency), costs)
    write_text(Path(report), page)
    return numbers(costs)


def register(plan_text: str, dataset: str, splits: str, evaluation: str, exported: str) -> str:
    """Returns the version's number."""
    from tongueseg.stages.register import register

    paths = Path(dataset), Path(splits), Path(evaluation), Path(exported)
    with following(plan_text) as plan:
        key, origin = mlflow_key(plan, dataset, splits), plan.origin
        version = register(plan.settings, *paths, key, origin.repository, origin.commit)
    print(f"Registered {version.uri}.")
    return version.number


def promote(plan_text: str, version: str, dataset: str, verdict: str) -> bool:
    """A refusal by the gate is a result, and does not fail the run."""
    from tongueseg.stages.promote import promote

    with following(plan_text) as plan:
        outcome = promote(plan.settings.promote, version, dataset=Path(dataset))
    heading = f"Version {version} is {'the champion' if outcome.comparison.passed else 'refused'}."
    checks = (f"- {'pass' if c.passed else 'FAIL'}: {c.text}" for c in outcome.comparison.checks)
    text = "\n".join([heading, "", *checks])
    write_text(Path(verdict), text + "\n")
    print(text)
    return outcome.promoted


def close_run(mlflow_uri: str, kubeflow_run: str) -> None:
    """`register` finishes the runs, so any that are open at the very end have failed."""
    from tongueseg.registry.store import MODEL, connected
    from tongueseg.registry.tracking import KEY, Runs

    with task(mlflow_uri), connected(create=True) as client:
        if experiment := client.get_experiment_by_name(MODEL):
            query = f"tags.`{KUBEFLOW_RUN}` = '{kubeflow_run}'"
            for parent in client.search_runs([experiment.experiment_id], query):
                Runs(client, parent.data.tags[KEY]).close("FAILED")
