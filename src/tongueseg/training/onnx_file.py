"""A network into one self-contained ONNX file, and back."""

import logging
import warnings

import onnx
import torch
from onnx import numpy_helper
from onnx_ir import Node
from onnx_ir.passes import common as passes
from onnxscript.optimizer import fold_constants
from torch import nn

from tongueseg.card import ModelCard
from tongueseg.errors import TonguesegError
from tongueseg.networks.catalog import build_network
from tongueseg.networks.settings import Framing, NetworkSettings
from tongueseg.networks.whole_photo import WholePhoto
from tongueseg.training.trained import network_settings

OPSET = 18
WEIGHT_PREFIX = "network."
STEPS_OUTSIDE = {
    "before": "Decode the photo upright (apply its EXIF orientation) as HxWx3 uint8 RGB.",
    "after": "Resize `logits` bilinearly to `box` (left, top, right, bottom); above 0 is tongue. "
    "Optionally keep the largest region of `logits` and fill its holes first.",
}


def to_onnx(network: nn.Module, card: ModelCard) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            WholePhoto(network.cpu(), network_settings(card)).eval(),
            (torch.zeros(97, 131, 3, dtype=torch.uint8),),
            input_names=["photo"],
            output_names=["logits", "box"],
            dynamic_shapes=({0: "height", 1: "width"},),
            opset_version=OPSET,
            verbose=False,
            # Runtimes fold the norms as they load. Left whole, the weights can be trained on.
            optimize=False,
        )
    assert program is not None
    fold_constants(program.model, onnx_shape_inference=True, should_fold=unless_it_reads_weights)
    passes.RemoveUnusedNodesPass()(program.model)
    # The exporter's notes hold paths of this machine.
    passes.ClearMetadataAndDocStringPass()(program.model)
    model = program.model_proto
    del model.graph.value_info[:]
    for value in (*model.graph.input, *model.graph.output):
        del value.metadata_props[:]
    onnx.helper.set_model_props(model, card.to_metadata() | STEPS_OUTSIDE)
    return model.SerializeToString(deterministic=True)


def unless_it_reads_weights(node: Node) -> bool | None:
    """None leaves the choice to the optimiser."""
    reads = any(value and str(value.name).startswith(WEIGHT_PREFIX) for value in node.inputs)
    return False if reads else None


def from_onnx(content: bytes, card: ModelCard, settings: NetworkSettings) -> nn.Module:
    """The file's network, to train further. Only its framing may differ from `settings`."""
    theirs, ours = (
        each.model_dump(mode="json", exclude=set(Framing.model_fields))
        for each in (network_settings(card), settings)
    )
    if theirs != ours:
        raise TonguesegError(f"training.start_from needs the earlier model's network: {theirs}")
    weights = {
        tensor.name.removeprefix(WEIGHT_PREFIX): torch.tensor(numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(content).graph.initializer
        if tensor.name.startswith(WEIGHT_PREFIX)
    }
    network = build_network(settings)
    # A change of `crop` adds or drops the locator. All other weights must match.
    missing, extra = network.load_state_dict(weights, strict=False)
    if wrong := [name for name in missing + extra if not name.startswith("locator.")]:
        raise TonguesegError(f"training.start_from has other weights than its network: {wrong}")
    return network
