"""The networks by name, and what each costs."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from tongueseg.networks.cascade import Cascade
from tongueseg.networks.compact import Compact
from tongueseg.networks.layers import EvenExposure
from tongueseg.networks.pool_unet import PoolUnet
from tongueseg.networks.settings import (
    CascadeSettings,
    CompactSettings,
    NetworkSettings,
    PoolUnetSettings,
    TifeSettings,
)
from tongueseg.networks.tife import Tife

Builder = Callable[[Any], nn.Module]


def evenly_exposed(build: Builder) -> Builder:
    return lambda settings: nn.Sequential(EvenExposure(), build(settings))


NETWORKS: dict[type[NetworkSettings], Builder] = {
    CascadeSettings: Cascade,
    CompactSettings: evenly_exposed(Compact),
    PoolUnetSettings: evenly_exposed(PoolUnet),
    TifeSettings: evenly_exposed(Tife),
}


def build_network(settings: NetworkSettings) -> nn.Module:
    """An untrained network for pixels from 0 to 1."""
    return NETWORKS[type(settings)](settings)


def count_parameters(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def count_multiply_adds(network: nn.Module, size: int) -> int:
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        network.eval()(torch.zeros(1, 3, size, size))
    return counter.get_total_flops() // 2


def describe_networks(size: int) -> list[dict[str, Any]]:
    rows = []
    for settings in (kind() for kind in NETWORKS):
        network = build_network(settings)
        parameters = count_parameters(network)
        rows.append(
            {
                "name": settings.name,
                "parameters": parameters,
                "multiply_adds": count_multiply_adds(network, size),
                "size": size,
                "size_mb": round(4 * parameters / 1e6, 1),
            }
        )
    return rows
