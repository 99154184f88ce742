"""A finished training on disk: its weights, and a record of how it went."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import nn

from tongueseg.card import ModelCard
from tongueseg.errors import require_format
from tongueseg.files import digest, read_json, write_bytes, write_json
from tongueseg.lineage import Seen
from tongueseg.networks.catalog import build_network
from tongueseg.networks.settings import NetworkSettings
from tongueseg.training.checkpoints import Record, portable

FORMAT = 1
WEIGHTS, RECORD, CHECKPOINT = "weights.safetensors", "record.json", "checkpoint.safetensors"


@dataclass(frozen=True)
class Trained:
    fold: str
    fingerprint: str  # of the data, settings and code
    weights: str  # their digest
    history: list[Record]
    inherited: Seen  # what the model that it started from had trained on

    def save(self, folder: Path) -> None:
        write_json(folder / RECORD, {"format": FORMAT, **asdict(self)})

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = read_json(folder / RECORD)
        require_format(folder, fields.pop("format"), FORMAT)
        return cls(**fields)


def is_finished(folder: Path, fingerprint: str) -> bool:
    """Whether the folder holds, whole, the result of exactly this training."""
    try:
        trained = Trained.load(folder)
        weights = digest((folder / WEIGHTS).read_bytes())
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return False
    return (trained.fingerprint, trained.weights) == (fingerprint, weights)


def save_weights(folder: Path, network: nn.Module, card: ModelCard) -> str:
    content = save(portable(network.state_dict()), card.to_metadata())
    write_bytes(folder / WEIGHTS, content)
    return digest(content)


def load_weights(folder: Path) -> tuple[nn.Module, ModelCard]:
    with safe_open(folder / WEIGHTS, "pt") as file:
        card = ModelCard.from_metadata(file.metadata(), folder / WEIGHTS)
    network = build_network(network_settings(card))
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network, card


def network_settings(card: ModelCard) -> NetworkSettings:
    return TypeAdapter(NetworkSettings).validate_python(card.network)
