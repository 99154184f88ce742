"""The device, the precision and the other processes of one training."""

import os
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bfloat16: bool
    rank: int = 0
    processes: int = 1

    @classmethod
    def detect(cls, precision: str) -> Self:
        """CUDA when present, and bfloat16 where it is native. Joins the group under torchrun."""
        if torch.cuda.is_available():
            device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            torch.cuda.set_device(device)
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            device = torch.device("cpu")
            native = torch.cpu._is_avx512_bf16_supported()
        bfloat16 = native and precision == "auto"
        if not distributed.is_torchelastic_launched():
            return cls(device, bfloat16)
        if not distributed.is_initialized():
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        return cls(device, bfloat16, distributed.get_rank(), distributed.get_world_size())

    @property
    def leads(self) -> bool:
        """Whether this is the one process that writes files and reports."""
        return self.rank == 0

    def place(self, network: nn.Module) -> nn.Module:
        return network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def share(self, network: nn.Module) -> nn.Module:
        return DistributedDataParallel(network) if self.processes > 1 else network

    def logits(self, network: nn.Module, pixels: Tensor) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            return network(pixels.contiguous(memory_format=torch.channels_last)).float()


def total(values: Tensor) -> Tensor:
    """The sum over the whole batch, on however many processes it lies.

    Each process differentiates its own part. DistributedDataParallel then averages the
    gradients, which the factor here turns into their sum.
    """
    own = values.sum()
    if not distributed.is_initialized():
        return own
    everyone = own.detach().clone()
    distributed.all_reduce(everyone)
    return everyone + (own - own.detach()) * distributed.get_world_size()
