"""The `network` section of params.yaml: one class a network, told apart by `name`."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from tongueseg.sections import Section

Width = Annotated[int, Field(gt=0, multiple_of=8)]


class Framing(Section):
    size: int = Field(160, ge=64, le=2048)
    crop: bool = True
    mirror: bool = False

    @property
    def locator_size(self) -> int | None:
        """The side of the overview, if a network of its own looks at that."""
        return None


class ResidualSettings(Framing):
    widths: tuple[Width, ...] = Field((16, 32, 48, 64, 96), min_length=2)


class CascadeSettings(ResidualSettings):
    name: Literal["cascade"] = "cascade"

    @property
    def locator_size(self) -> int | None:
        return 96 if self.crop else None


class CompactSettings(ResidualSettings):
    name: Literal["compact"] = "compact"


class PoolUnetSettings(Framing):
    name: Literal["pool-unet"] = "pool-unet"
    widths: tuple[Width, Width, Width, Width] = (64, 128, 256, 512)
    depths: tuple[PositiveInt, PositiveInt, PositiveInt] = (2, 2, 6)
    bottleneck: int = Field(2, ge=0)
    skips: int = Field(3, ge=0, le=3)
    mlp_ratio: PositiveFloat = 1


class TifeSettings(Framing):
    name: Literal["tife"] = "tife"
    widths: tuple[Width, Width, Width, Width, Width, Width] = (24, 32, 48, 64, 96, 128)
    output_stride: Literal[8, 16] = 8
    context: bool = True
    decoder: bool = True
    fused_blocks: tuple[Literal[1, 2, 3, 4, 5, 6], ...] = Field((1, 3, 4, 6), min_length=1)
    norm: Literal["group", "batch"] = "group"
    activation: Literal["prelu", "relu"] = "prelu"


NetworkSettings = Annotated[
    CascadeSettings | CompactSettings | PoolUnetSettings | TifeSettings, Field(discriminator="name")
]
