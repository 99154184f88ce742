"""The `training`, `pretrain` and `finetune` sections of params.yaml."""

import math
import re
from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from tongueseg.sections import Section

SCHEDULE = re.compile(r"(\d+) *(step|epoch)s?")


class TrainingSettings(Section):
    seed: int = Field(0, ge=0)
    start_from: str | None = None
    batch: PositiveInt = 8
    final_factor: PositiveFloat = 5
    optimizer: Literal["muon", "adamw"] = "muon"
    weight_decay: NonNegativeFloat = 0.05
    augmentation: Literal["strong", "tife", "none"] = "strong"
    loss: Literal["dice-ce", "focal"] = "dice-ce"
    l1: bool = False
    p_max: float = Field(0.3, ge=0, lt=1)
    distance: Literal["L1", "L2"] = "L1"
    precision: Literal["auto", "float32"] = "auto"


class Phase(Section):
    schedule: str
    learning_rate: PositiveFloat

    @field_validator("schedule", mode="before")
    @classmethod
    def _counts_steps_or_epochs(cls, schedule: object) -> object:
        if not SCHEDULE.fullmatch(str(schedule)):
            raise ValueError('write a whole number and its unit, as in "500 steps" or "250 epochs"')
        return schedule

    def steps(self, photos: int, batch: int) -> int:
        count, unit = SCHEDULE.findall(self.schedule)[0]
        return int(count) * (math.ceil(photos / batch) if unit == "epoch" else 1)


class PretrainSettings(Phase):
    schedule: str = "1400 steps"
    learning_rate: PositiveFloat = 0.007


class FinetuneSettings(Phase):
    schedule: str = "300 steps"
    learning_rate: PositiveFloat = 0.003
    objective: Literal["teacher", "mask-learning", "labels-only"] = "teacher"
    alpha: float = Field(0.4, ge=0, le=1)
    beta: float = Field(0.4, ge=0, le=1)
