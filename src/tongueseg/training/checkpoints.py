"""All the loop's state in one file, so that a resumed run ends as an unbroken one would."""

import json
import logging
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from tongueseg.errors import require_format
from tongueseg.files import digest, write_bytes

CHECKPOINT_FORMAT = 1
Record = dict[str, float]  # a point of the learning curves: `step` and the losses there


def checksum(tensors: dict[str, Tensor], notes: object) -> str:
    return digest([digest(save(tensors)), notes])


def portable(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}


@dataclass
class Checkpoint:
    path: Path
    fingerprint: str  # of the data, settings and code: any other run's checkpoint is passed over
    modules: nn.Module
    optimizers: list[Optimizer]
    history: list[Record] = field(default_factory=list)

    def save(self, step: int) -> None:
        tensors = {f"modules/{name}": value for name, value in self.modules.state_dict().items()}
        for number, optimizer in enumerate(self.optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
        tensors = portable(tensors)
        notes = {
            "format": str(CHECKPOINT_FORMAT),
            "fingerprint": self.fingerprint,
            "step": str(step),
            "history": json.dumps(self.history),
        }
        write_bytes(self.path, save(tensors, notes | {"checksum": checksum(tensors, notes)}))

    def restore(self) -> int:
        """Load what was saved, if it is whole and this run's, and return the next step."""
        if not self.path.exists():
            return 0
        try:
            with safe_open(self.path, "pt") as file:
                notes = file.metadata()
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            require_format(self.path, int(notes["format"]), CHECKPOINT_FORMAT)
            whole = notes.pop("checksum") == checksum(tensors, notes)
        except (SafetensorError, KeyError, ValueError):
            whole = False
        if not whole:
            logging.getLogger(__name__).warning("%s is damaged; training starts over.", self.path)
        if not whole or notes["fingerprint"] != self.fingerprint:
            return 0
        self.modules.load_state_dict(under(tensors, "modules/"))
        for number, optimizer in enumerate(self.optimizers):
            for index, parameter in enumerate(optimizer.param_groups[0]["params"]):
                optimizer.state[parameter] = {
                    # Optimisers expect their state laid out in memory as the parameter is.
                    name: torch.empty_like(parameter).copy_(value)
                    if value.ndim
                    else value.to(parameter.device, copy=True)
                    for name, value in under(tensors, f"{number}/{index}/").items()
                }
        self.history = json.loads(notes["history"])
        return int(notes["step"])


def under(tensors: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}
