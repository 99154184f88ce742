import itertools
from dataclasses import replace

import pytest
import torch
from projects import TINY

from tongueseg.config import Settings
from tongueseg.data.dataset import Dataset
from tongueseg.data.splits import Splits
from tongueseg.errors import TonguesegError
from tongueseg.stages.finetune import finetune
from tongueseg.stages.job import Job
from tongueseg.stages.pretrain import pretrain
from tongueseg.stages.split import split
from tongueseg.training import finetuning, loop
from tongueseg.training.trained import CHECKPOINT, WEIGHTS, Trained, load_weights

SHORT = Settings().changed(TINY | {"pretrain.schedule": "6 steps", "finetune.schedule": "6 steps"})


@pytest.fixture
def job(built, tmp_path, monkeypatch):
    """Fine-tuning starts from a real model, and a checkpoint follows every step."""
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr(finetuning.Teacher, "SHORTEST_ROUND", 2)
    outputs = built / "outputs"
    data = outputs / "dataset", outputs / "splits.csv"
    pretrained = outputs / "pretrain/final"
    return Job("pretrain", SHORT, *data, "final", tmp_path / "out", tmp_path / "cache", pretrained)


def steps_run(job, stop_after=None):
    steps = []

    def listen(done, *_):
        steps.append(done)
        if done == stop_after:
            raise KeyboardInterrupt

    try:
        {"pretrain": pretrain, "finetune": finetune}[job.stage](job, listen)
    except KeyboardInterrupt:
        assert not (job.out / WEIGHTS).exists()
    return steps


def changed(job, changes, **fields):
    return replace(job, settings=job.settings.changed(changes), **fields)


@pytest.mark.parametrize(
    ("stage", "changes"),
    [
        ("pretrain", {}),
        ("finetune", {}),
        ("finetune", {"finetune.objective": "mask-learning", "training.optimizer": "adamw"}),
    ],
)
def test_a_resumed_run_ends_with_the_same_weights(job, tmp_path, stage, changes):
    job = changed(job, changes, stage=stage)
    unbroken = replace(job, out=tmp_path / "unbroken")
    steps_run(unbroken)
    assert steps_run(job, stop_after=3) + steps_run(job) == [1, 2, 3, 4, 5, 6]
    assert Trained.load(job.out) == Trained.load(unbroken.out)
    assert steps_run(job) == []
    assert not (job.out / CHECKPOINT).exists()


def test_a_checkpoint_of_other_settings_is_not_resumed(job):
    steps_run(job, stop_after=3)
    assert steps_run(changed(job, {"pretrain.learning_rate": 0.001}))[0] == 1


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-5] + bytes([b[-5] ^ 1]) + b[-4:], lambda b: b[:99]]
)
def test_damaged_files_are_not_trusted(job, damage):
    for name, stop_after in ((CHECKPOINT, 3), (WEIGHTS, None)):
        steps_run(job, stop_after)
        (job.out / name).write_bytes(damage((job.out / name).read_bytes()))
        assert steps_run(job)[0] == 1


def test_a_diverging_loss_is_a_message(job):
    with pytest.raises(TonguesegError, match="Lower the learning_rate"):
        steps_run(changed(job, {"pretrain.learning_rate": 1e30}))


def test_a_full_gpu_is_a_message(job):
    def run_out(*_):
        raise torch.OutOfMemoryError

    with pytest.raises(TonguesegError, match=r"Lower training\.batch"):
        pretrain(job, run_out)


@pytest.mark.parametrize(
    ("network", "loss"),
    list(itertools.product(["cascade", "compact", "pool-unet", "tife"], ["dice-ce", "focal"])),
)
def test_every_network_trains_with_every_loss_and_objective(job, tmp_path, network, loss):
    changes = {"network.name": network, "training.loss": loss, "training.batch": 1}
    changes |= {"pretrain.schedule": "1 step", "finetune.schedule": "1 step", "training.l1": True}
    changes |= {"network.widths": [8, 16, 24, 32]} if network == "pool-unet" else {}
    steps_run(job := changed(job, changes))
    weights = {Trained.load(job.out).weights}
    for objective in ("teacher", "mask-learning"):
        folders = {"out": tmp_path / objective, "pretrained": job.out}
        steps_run(changed(job, {"finetune.objective": objective}, stage="finetune", **folders))
        weights.add(Trained.load(tmp_path / objective).weights)
    assert len(weights) == 3


def test_a_fold_trains_on_none_of_its_scored_photos(job, tmp_path):
    split(SHORT.split, job.dataset, tmp_path / "splits.csv")
    job = replace(job, splits=tmp_path / "splits.csv", fold="0")
    steps_run(job)
    steps_run(replace(job, stage="finetune", out=tmp_path / "tuned", pretrained=job.out))
    dataset, splits = Dataset.load(job.dataset), Splits.load(job.splits)
    scored = splits.scored(dataset, "0") + splits.scored(dataset, "final")
    expected = {each.fingerprint for each in dataset.samples if each not in scored}
    assert set(load_weights(tmp_path / "tuned")[1].trained_on["fingerprints"]) == expected


def test_the_teacher_teaches_unlabelled_photos(job, tmp_path):
    steps_run(teacher := replace(job, stage="finetune"))
    alone = changed(teacher, {"finetune.objective": "labels-only"}, out=tmp_path / "alone")
    steps_run(alone)
    assert Trained.load(teacher.out).history != Trained.load(alone.out).history
