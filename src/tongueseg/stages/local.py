"""The stages on a project folder's own paths, as dvc.yaml runs them.

Each function imports its stage itself, so that no stage waits for another's libraries.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from tongueseg import project
from tongueseg.config import Settings
from tongueseg.data.sources import sources_state
from tongueseg.errors import TonguesegError
from tongueseg.files import digest, remove_drafts, write_json, write_text
from tongueseg.fingerprints import STAGES, code_fingerprint
from tongueseg.stages.run_key import earlier_model_digest, run_key


def fingerprint(settings: Settings) -> None:
    table, earlier = settings.split.subject_table, settings.training.start_from
    demo = None if settings.data.sources else settings.demo
    outside: dict[str, object] = {
        "prepare": [sources_state(settings.data.sources), demo and demo.photos],
        "split": table and digest(Path(table).expanduser().read_bytes()),
        "pretrain": [earlier and earlier_model_digest(settings), demo and demo.max_steps],
        "finetune": demo and demo.max_steps,
        "register": os.environ.get("MLFLOW_TRACKING_URI"),
    }
    for stage in STAGES:
        both = [code_fingerprint(stage), outside.get(stage)]
        write_text(project.FINGERPRINTS / stage, digest(both) + "\n")


def prepare(settings: Settings) -> None:
    from tongueseg.stages.prepare import prepare

    prepare(settings.data, project.DATASET, settings.demo.photos)
    # Decoded copies of withdrawn photos must go too.
    shutil.rmtree(project.CACHE, ignore_errors=True)


def split(settings: Settings) -> None:
    from tongueseg.stages.split import split

    split(settings.split, project.DATASET, project.SPLITS)


def train(stage: str, settings: Settings) -> None:
    from tongueseg.stages.job import Job
    from tongueseg.stages.tracked import run_tracked

    folders, pretrained = model_folders(stage), model_folders("pretrain")
    for stale in set((project.OUTPUTS / stage).glob("fold-*")) - set(folders.values()):
        shutil.rmtree(stale, ignore_errors=True)
    jobs = [
        Job(
            stage,
            settings,
            project.DATASET,
            project.SPLITS,
            fold,
            out,
            project.CACHE,
            pretrained[fold],
        )
        for fold, out in folders.items()
    ]
    run_tracked(jobs, run_key(settings))


def evaluate(settings: Settings) -> None:
    from tongueseg.stages.evaluate import evaluate

    pretrained, finetuned = ([*model_folders(each).values()] for each in ("pretrain", "finetune"))
    metrics = evaluate(
        project.DATASET, project.SPLITS, pretrained, finetuned, project.EVALUATION, project.METRICS
    )
    for part, name in (("cv", "Out-of-fold"), ("holdout", "Hold-out")):
        if metrics[part]["iou"] is not None:
            print(
                f"{name} IoU: {100 * metrics[part]['iou']:.2f} on {metrics[part]['photos']} photos"
            )


def export(settings: Settings) -> None:
    from tongueseg.stages.export import export

    costs = export(project.DATASET, project.EVALUATION, project.OUTPUTS)
    print(f"outputs/model.onnx: {costs['size_mb']:.1f} MB, {costs['median_ms']:.1f} ms a photo")


def register(settings: Settings) -> None:
    from tongueseg.stages.register import register

    paths = project.DATASET, project.SPLITS, project.EVALUATION, project.OUTPUTS
    version = register(settings, *paths, run_key(settings), revision=project.git_commit(Path()))
    write_json(project.REGISTERED, {"uri": version.uri})
    kind = "a demo model" if version.tags["demo"] == "true" else "the challenger"
    print(f"Registered {version.uri}, {kind}. Open outputs/report.html to judge it.")


def model_folders(stage: str) -> dict[str, Path]:
    """The final model comes first, since it trains longest."""
    from tongueseg.data.splits import FINAL, Splits

    names = {FINAL: FINAL} | {fold: f"fold-{fold}" for fold in Splits.load(project.SPLITS).folds}
    return {fold: project.OUTPUTS / stage / name for fold, name in names.items()}


STEPS: dict[str, Callable[[Settings], None]] = {
    "fingerprint": fingerprint,
    "prepare": prepare,
    "split": split,
    "pretrain": partial(train, "pretrain"),
    "finetune": partial(train, "finetune"),
    "evaluate": evaluate,
    "export": export,
    "register": register,
}


def run_stage(name: str) -> None:
    if name not in STEPS:
        raise TonguesegError(f"There is no stage {name!r}. Choose from {', '.join(STEPS)}.")
    settings = Settings.load(project.PARAMS)
    if os.environ.get("RANK", "0") != "0":  # under torchrun, the first process minds the project
        STEPS[name](settings)
        return
    with alone_in_project():
        remove_drafts(project.OUTPUTS)
        try:
            STEPS[name](settings)
        except BaseException:
            if name in ("pretrain", "finetune", "evaluate", "export"):
                from tongueseg.registry.tracking import close_as_failed

                with suppress(TonguesegError, OSError):
                    close_as_failed(run_key(settings))
            raise


@contextmanager
def alone_in_project() -> Iterator[None]:
    project.SCRATCH.mkdir(exist_ok=True)
    try:
        with FileLock(project.SCRATCH / "lock", timeout=0):
            yield
    except Timeout:
        raise TonguesegError(
            "Another run is using this project. Wait for it, or stop it."
        ) from None
