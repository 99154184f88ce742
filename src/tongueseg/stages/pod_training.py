"""One training in a pod: on one GPU or several, and with a checkpoint that outlives the pod."""

import logging
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from torch.distributed.launcher import LaunchConfig, elastic_launch

from tongueseg.data.dataset import Dataset
from tongueseg.registry.store import FAILURES, connected
from tongueseg.registry.tracking import Runs
from tongueseg.stages.job import Job
from tongueseg.stages.tracked import run_tracked
from tongueseg.training.trained import CHECKPOINT

SECONDS_BETWEEN_UPLOADS = 30


def train_in_pod(job: Job, run_key: str, processes: int) -> None:
    with lasting_checkpoint(job, run_key):
        if processes > 1:
            elastic_launch(on_this_machine(processes), run_tracked)([job], run_key)
        else:
            run_tracked([job], run_key)


def on_this_machine(processes: int) -> LaunchConfig:
    """What `torchrun --standalone` sets. Retries are Kubeflow's job."""
    return LaunchConfig(
        min_nodes=1,
        max_nodes=1,
        nproc_per_node=processes,
        max_restarts=0,
        rdzv_backend="c10d",
        rdzv_endpoint="127.0.0.1:0",
        local_addr="127.0.0.1",
        run_id="tongueseg",
    )


@contextmanager
def lasting_checkpoint(job: Job, run_key: str) -> Iterator[None]:
    """Keep the checkpoint among the artifacts of the fold's MLflow run until training ends.

    A retry starts in an empty pod, and Kubeflow uploads a task's outputs only on success.
    """
    checkpoint, folder = job.out / CHECKPOINT, f"checkpoints/{job.stage}"
    job.out.mkdir(parents=True, exist_ok=True)
    with connected(create=True) as client:
        runs = Runs(client, run_key)
        runs.open(job.settings.shareable(), Dataset.load(job.dataset).demo)
        store = get_artifact_repository(client.get_run(runs.child(job.fold)).info.artifact_uri)
        for saved in store.list_artifacts(folder):
            with TemporaryDirectory(prefix="tongueseg-") as scratch:
                shutil.move(store.download_artifacts(saved.path, scratch), checkpoint)

    ended = threading.Event()
    uploader = threading.Thread(target=keep_uploading, args=(store, checkpoint, folder, ended))
    uploader.start()
    try:
        yield
    finally:
        ended.set()
        uploader.join()
    with suppress(*FAILURES, OSError):  # a leftover must not cost the finished model
        store.delete_artifacts(folder)


def keep_uploading(
    store: ArtifactRepository, checkpoint: Path, folder: str, ended: threading.Event
) -> None:
    """The last upload is after the end, when only a failed training still has a checkpoint."""
    last = False
    while not last:
        last = ended.wait(SECONDS_BETWEEN_UPLOADS)
        try:
            with TemporaryDirectory(prefix="tongueseg-") as scratch:
                # An upload opens its file several times, and training may replace it in between.
                store.log_artifact(shutil.copy(checkpoint, scratch), folder)
        except FileNotFoundError:
            continue
        except (*FAILURES, OSError) as error:
            logging.getLogger(__name__).warning("The checkpoint was not uploaded: %s", error)
