"""What every stored model says of itself, in its file's metadata."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Self

from tongueseg.errors import TonguesegError, require_format

FORMAT = 1
KEY = "tongueseg"


@dataclass(frozen=True)
class ModelCard:
    network: dict[str, Any]  # the `network` section that it was built from
    demo: bool
    # The `fingerprints`, `groups` and `likenesses` of all that it and its ancestors trained on.
    trained_on: dict[str, list[str]]

    def to_metadata(self) -> dict[str, str]:
        return {KEY: json.dumps({"format": FORMAT, **asdict(self)}, sort_keys=True)}

    @classmethod
    def from_metadata(cls, metadata: dict[str, str], name: object) -> Self:
        if KEY not in metadata:
            raise TonguesegError(f"{name} was not made by tongueseg.")
        fields = json.loads(metadata[KEY])
        require_format(name, fields.pop("format"), FORMAT)
        return cls(**fields)
