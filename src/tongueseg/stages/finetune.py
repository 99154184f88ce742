"""Stage 4: carry on training one fold, or the final model, with its unlabelled photos too."""

from dataclasses import replace

from torch import nn

from tongueseg.stages.job import Job, Start, Training
from tongueseg.training.batches import Batches
from tongueseg.training.finetuning import MaskLearning, Teacher
from tongueseg.training.loop import Listener
from tongueseg.training.objectives import Supervised
from tongueseg.training.trained import Trained, load_weights


def finetune(job: Job, listen: Listener) -> None:
    assert job.pretrained is not None
    training, settings = Training(job), job.settings.finetune
    labelled = training.examples(training.labelled)
    pool = training.unlabelled if training.steps and settings.objective != "labels-only" else []

    def objective(batches: Batches, network: nn.Module) -> Supervised:
        if settings.objective == "mask-learning":
            bare = [replace(each, mask=None, mask_fingerprint="") for each in training.labelled]
            unlabelled = training.examples(pool or bare)
            return MaskLearning(batches, labelled, unlabelled, settings.alpha, settings.beta)
        if pool:
            unlabelled = training.examples(pool)
            return Teacher(batches, labelled, unlabelled, network, settings.beta)
        return Supervised(batches, labelled, l1_weight=settings.beta)

    network, card = load_weights(job.pretrained)
    before = Trained.load(job.pretrained)
    start = Start(network, before.weights, card.trained_on, before.inherited, card.demo)
    training.run(start, training.labelled + pool, objective, listen)
