"""Stage 3: train one fold, or the final model, on its labelled photos."""

import torch

from tongueseg.config import Settings
from tongueseg.errors import TonguesegError
from tongueseg.files import digest
from tongueseg.inference.model_file import model_bytes, open_model
from tongueseg.lineage import NOTHING
from tongueseg.networks.catalog import build_network
from tongueseg.stages.job import Job, Start, Training
from tongueseg.training.loop import Listener
from tongueseg.training.objectives import Supervised


def pretrain(job: Job, listen: Listener) -> None:
    training = Training(job)
    if not (training.steps or job.settings.training.start_from):
        raise TonguesegError("pretrain.schedule may be 0 only with training.start_from.")
    examples = training.examples(training.labelled)
    training.run(
        starting_point(job.settings),
        training.labelled,
        lambda batches, _: Supervised(batches, examples),
        listen,
    )


def starting_point(settings: Settings) -> Start:
    earlier = settings.training.start_from
    if not earlier:
        torch.manual_seed(settings.training.seed)
        return Start(build_network(settings.network), "", NOTHING, NOTHING, demo=False)
    from tongueseg.training.onnx_file import from_onnx  # slow to import, and seldom needed

    content = model_bytes(earlier)
    _, card = open_model(content, earlier)
    network = from_onnx(content, card, settings.network)
    return Start(network, digest(content), card.trained_on, card.trained_on, card.demo)
