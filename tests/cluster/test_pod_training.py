"""Training as a pod does it: in several processes, and carrying on after a retry."""

import json
import sys
import time
from dataclasses import replace

import pytest
import torch
from ranks import train_into_own_folder
from safetensors.torch import load_file

from tongueseg.config import Settings
from tongueseg.progress import Progress
from tongueseg.registry.tracking import KEY
from tongueseg.stages import cluster, pod_training
from tongueseg.stages.job import Job
from tongueseg.stages.pod_training import train_in_pod
from tongueseg.stages.pretrain import starting_point
from tongueseg.training import loop
from tongueseg.training.trained import WEIGHTS, Trained

WITHOUT_BATCH_NORM = {
    "network.name": "tife",
    "network.widths": [8] * 6,
    "training.batch": 5,  # which two processes cannot share evenly
    "pretrain.schedule": "4 steps",
}


class Evicted(Exception):
    pass


@pytest.fixture
def job(pushed, tmp_path):
    data = pushed / "outputs/dataset", pushed / "outputs/splits.csv"
    settings = Settings.load(pushed / "params.yaml")
    return Job("pretrain", settings, *data, "0", tmp_path / "first", tmp_path / "cache")


def fold_run(tracking, key):
    experiments = [each.experiment_id for each in tracking.search_experiments()]
    (run,) = tracking.search_runs(experiments, f"tags.`{KEY}` = '{key}/0'")
    return run.info.run_id


def flat(weights):
    return torch.cat([weights[name].flatten() for name in sorted(weights)])


def test_a_retry_in_an_empty_pod_carries_on(job, pushed, tracking, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr(pod_training, "SECONDS_BETWEEN_UPLOADS", 0.1)
    steps = []

    def show(self, name, done, total):
        steps.append(done)
        if steps == [1, 2, 3, 4, 5]:
            # A killed pod uploads nothing more, so the checkpoint must be there before the end.
            deadline = time.monotonic() + 120
            while not tracking.list_artifacts(fold_run(tracking, "retry"), "checkpoints/pretrain"):
                assert time.monotonic() < deadline
            raise Evicted

    monkeypatch.setattr(Progress, "show", show)
    with pytest.raises(Evicted):
        train_in_pod(job, "retry", processes=0)
    retry = replace(job, out=tmp_path / "second")
    train_in_pod(retry, "retry", processes=0)

    assert job.settings.pretrain.schedule == f"{len(steps)} steps"
    assert steps == list(range(1, len(steps) + 1))
    unbroken = load_file(pushed / "outputs/pretrain/fold-0" / WEIGHTS)
    assert torch.equal(flat(load_file(retry.out / WEIGHTS)), flat(unbroken))
    assert not tracking.list_artifacts(fold_run(tracking, "retry"), "checkpoints/pretrain")


def test_two_processes_train_as_one_does_and_one_writes(job, tracking, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    alone = replace(job, settings=job.settings.changed(WITHOUT_BATCH_NORM))
    shared = replace(alone, out=tmp_path / "shared")
    train_in_pod(alone, "alone", processes=1)
    monkeypatch.setattr(pod_training, "run_tracked", train_into_own_folder)
    train_in_pod(shared, "shared", processes=2)

    assert [path.name for path in shared.out.iterdir()] == ["0"]
    results = alone.out, shared.out / "0"
    start = flat(starting_point(alone.settings).network.state_dict())
    one, two = (flat(load_file(each / WEIGHTS)) for each in results)
    assert (one - two).norm() < 0.01 * (one - start).norm()
    losses = [[p["loss"] for p in Trained.load(each).history] for each in results]
    assert losses[1] == pytest.approx(losses[0], abs=1e-3)
    logged = tracking.get_metric_history(fold_run(tracking, "shared"), "pretrain/loss")
    assert sorted(point.step for point in logged) == [1, 2, 3, 4]


def test_gpus_that_torch_cannot_find_are_refused():
    plan, _ = cluster.make_plan("{}", "", "HEAD", "", on_cluster=False)
    fold_plan = json.dumps({"fold": "0", "plan": json.loads(plan)})
    too_many = str(torch.cuda.device_count() + 1)
    with pytest.raises(SystemExit, match="Use the CUDA image"):
        cluster.train("pretrain", fold_plan, too_many, "dataset", "splits", "model")
