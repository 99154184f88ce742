"""tongueseg against general segmentation networks: accuracy for equal training time, and speed.

    python benchmarks/peers.py FOLDER

All get the same photos, time, loss, threads and precision, and are scored on the hold-out. The
peers start from ImageNet weights, which are downloaded, and train without augmentation, since ours
holds them back in runs this short. They need torchvision, timm and segmentation-models-pytorch,
which are best kept in an environment of their own.
"""

import io
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import cv2
import numpy as np
import onnxruntime
import pandas as pd
import segmentation_models_pytorch as smp
import timm
import torch
import typer
from shared import prepared, print_heading, print_machine, print_row, spread
from torch import Tensor, nn
from torchvision.models.segmentation import lraspp_mobilenet_v3_large

from tongueseg.card import ModelCard
from tongueseg.config import Settings
from tongueseg.data.dataset import Sample, read_mask
from tongueseg.data.splits import FINAL
from tongueseg.evaluation.latency import time_in_turns
from tongueseg.evaluation.metrics import compare, summarise
from tongueseg.files import available_cores
from tongueseg.inference.segmenter import Segmenter
from tongueseg.networks.catalog import build_network
from tongueseg.networks.settings import Framing
from tongueseg.photos import load_photo
from tongueseg.stages.split import split
from tongueseg.training.batches import Batches
from tongueseg.training.examples import CachedExamples
from tongueseg.training.hardware import Hardware
from tongueseg.training.loop import Plan, train
from tongueseg.training.objectives import Supervised
from tongueseg.training.onnx_file import to_onnx
from tongueseg.training.settings import TrainingSettings

OURS = Settings()
PEER_FRAMING = Framing(size=256, crop=False)
PEER_TRAINING = TrainingSettings(batch=8, optimizer="adamw", weight_decay=0.01, augmentation="none")
PEER_LEARNING_RATE = 0.002
Predictor = Callable[[np.ndarray], np.ndarray]


class Peer(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1))
        self.register_buffer("std", torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        logits = self.network((pixels - self.mean) / self.std)
        return logits["out"] if isinstance(logits, dict) else logits


def imagenet_weights(name: str) -> list[Tensor]:
    return list(timm.create_model(name, pretrained=True).state_dict().values())


def with_weights(network: nn.Module, encoder: nn.Module, name: str) -> Peer:
    """timm names its layers differently, but keeps them in the same order."""
    encoder.load_state_dict(dict(zip(encoder.state_dict(), imagenet_weights(name), strict=False)))
    return Peer(network)


def unet() -> Peer:
    network = smp.Unet("resnet18", encoder_weights=None)
    return with_weights(network, network.encoder, "resnet18.a1_in1k")


def deeplab() -> Peer:
    network = smp.DeepLabV3Plus("mobilenet_v2", encoder_weights=None)
    return with_weights(network, network.encoder, "mobilenetv2_100.ra_in1k")


def lraspp() -> Peer:
    network = lraspp_mobilenet_v3_large(num_classes=1, weights_backbone=None)
    return with_weights(network, network.backbone, "mobilenetv3_large_100.ra_in1k")


CONTENDERS: dict[str, Callable[[], nn.Module]] = {
    "tongueseg": partial(build_network, OURS.network),
    "smp U-Net, ResNet-18": unet,
    "smp DeepLabV3+, MobileNetV2": deeplab,
    "torchvision LR-ASPP": lraspp,
}


def fit(
    name: str, steps: int, photos: list[Sample], scratch: Path
) -> tuple[nn.Module, list[float]]:
    """The trained network, and the seconds that each step took."""
    torch.manual_seed(0)
    hardware = Hardware.detect("auto")
    network = hardware.place(CONTENDERS[name]())
    framing, training, rate = (
        (PEER_FRAMING, PEER_TRAINING, PEER_LEARNING_RATE)
        if isinstance(network, Peer)
        else (OURS.network, OURS.training, OURS.pretrain.learning_rate)
    )
    cached = CachedExamples(photos, framing, scratch / "cache")
    examples = [cached[index] for index in range(len(cached))]
    objective = Supervised(Batches(training, framing, hardware, (0,), steps), examples)
    clock = [time.perf_counter()]
    plan = Plan(steps, rate, scratch / "checkpoint", f"{name} {clock}")
    train(network, objective, plan, [], lambda *_: clock.append(time.perf_counter()))
    return network.cpu().eval(), list(np.diff(clock))


def in_onnx_runtime(network: nn.Module) -> tuple[Predictor, int]:
    if not isinstance(network, Peer):
        content = to_onnx(network, ModelCard(OURS.network.model_dump(), False, {}))
        segmenter = Segmenter.from_bytes(content, threads=available_cores())
        return lambda photo: segmenter.predict(photo).mask, len(content)
    side, file = PEER_FRAMING.size, io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        example = (torch.zeros(1, 3, side, side),)
        torch.onnx.export(network, example, file, input_names=["pixels"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = available_cores()
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(file.getvalue(), options)

    def predict(photo: np.ndarray) -> np.ndarray:
        pixels = cv2.dnn.blobFromImage(photo, 1 / 255, (side, side))
        return cv2.resize(session.run(None, {"pixels": pixels})[0][0, 0], photo.shape[1::-1]) > 0

    return predict, file.tell()


def scores(predict: Predictor, samples: list[Sample]) -> dict[str, float]:
    masks = ((predict(load_photo(each.image).pixels), read_mask(each.mask)) for each in samples)
    return summarise(pd.DataFrame(compare(*pair) for pair in masks))


def main(
    folder: Path,
    seconds: Annotated[list[int], typer.Option(help="To train for.")] = [15, 30, 60, 120],  # noqa: B006
    other: Annotated[Path | None, typer.Option(help="Labelled photos of another camera.")] = None,
) -> None:
    print_machine()
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        dataset = prepared(folder, scratch / "dataset")
        splits = split(OURS.split, dataset.root, scratch / "splits.csv")
        photos, holdout = splits.training(dataset, FINAL)[0], splits.scored(dataset, FINAL)
        elsewhere = prepared(other, scratch / "other").labelled if other else []
        # The same rule as the hold-out's, so that these photos took no part in any tuning.
        elsewhere = [s for s in elsewhere if int(s.fingerprint, 16) < OURS.split.holdout * 16**16]
        fit("tongueseg", 150, photos, scratch)  # its first steps also draw the clutter
        pace = {name: np.median(fit(name, 10, photos, scratch)[1][3:]) for name in CONTENDERS}
        models = {}
        print_heading("Contender", "Seconds", "Steps", "IoU", "mIoU", "IoU, other camera")
        for budget in seconds:
            for name in CONTENDERS:
                network, taken = fit(name, round(budget / pace[name]), photos, scratch)
                models[name], pace[name] = in_onnx_runtime(network), np.mean(taken)
                here = scores(models[name][0], holdout)
                there = f"{100 * scores(models[name][0], elsewhere)['iou']:.2f}" if other else "-"
                figures = (f"{100 * here[metric]:.2f}" for metric in ("iou", "miou"))
                print_row(name, f"{sum(taken):.0f}", len(taken), *figures, there)
        photo = load_photo(holdout[0].image).pixels

    for pixels in (photo, cv2.resize(photo, (4000, 3000))):
        calls = {name: partial(predict, pixels) for name, (predict, _) in models.items()}
        turns = {name: np.median(ms, axis=1) for name, ms in time_in_turns(calls, 30).items()}
        size = f"{pixels.shape[1]}x{pixels.shape[0]}"
        print_heading("Contender", f"ms, {size} (10th to 90th)", "Times tongueseg's", "ONNX MB")
        for name, ms in turns.items():
            print_row(
                name, spread(ms), spread(ms / turns["tongueseg"]), f"{models[name][1] / 1e6:.1f}"
            )


if __name__ == "__main__":
    typer.run(main)
