"""The `data` and `split` sections of params.yaml."""

import re
from typing import Annotated

from pydantic import Field, field_validator

from tongueseg.sections import Section

# YAML reads a folder called 2024, or class 1, as a number.
Name = Annotated[str, Field(coerce_numbers_to_str=True, min_length=1)]


class DataSettings(Section):
    sources: list[Name] = Field(default_factory=list)
    tongue_labels: list[Name] = Field(default_factory=list)  # besides the usual names
    skip_bad: bool = False

    @field_validator("sources", "tongue_labels", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return [value] if isinstance(value, str | int) else [] if value is None else value


class SplitSettings(Section):
    folds: int = Field(5, ge=0)  # 0 trains only the final model
    holdout: float = Field(0.15, ge=0, lt=1)
    holdout_source: Name | None = None  # held out whole, in place of a share
    subject_pattern: Name | None = None
    subject_folders: bool = False
    subject_table: Name | None = None

    @field_validator("folds")
    @classmethod
    def _not_one(cls, folds: int) -> int:
        if folds == 1:
            raise ValueError("use 2 or more folds, or 0 to train only the final model")
        return folds

    @field_validator("subject_pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern
