"""A study's YAML file: variants of the settings, to be compared over seeds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field, PositiveInt

from tongueseg.config import Settings, read_yaml, validate
from tongueseg.errors import TonguesegError
from tongueseg.project import read_preset
from tongueseg.sections import Section

SHIPPED = Path(__file__).parent


class Study(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field(pattern=r"^\w[\w .-]*$")  # of its folder; the file's name unless given
    preset: str | None = None
    settings: dict[str, Any] = Field({})  # for all variants, by dotted name
    seeds: PositiveInt = 3
    folds: PositiveInt = 1  # how many of the project's folds each run trains and scores
    variants: dict[str, dict[str, Any] | None] = Field(min_length=1)  # the first is the baseline

    @classmethod
    def load(cls, name: str) -> Self:
        shipped = {path.stem: path for path in SHIPPED.glob("*.yaml")}
        path = shipped.get(name, Path(name))
        if not path.is_file():
            raise TonguesegError(f"{name} is no file, nor one of {', '.join(sorted(shipped))}.")
        content = read_yaml(path)
        named = {"name": path.stem, **content} if isinstance(content, dict) else content
        return validate(cls, named, path)

    def narrowed(self, changes: Mapping[str, Any], seeds: int | None, only: Sequence[str]) -> Self:
        if unknown := set(only) - set(self.variants):
            raise TonguesegError(f"No variant is called {unknown}. See {list(self.variants)}.")
        variants = {name: each for name, each in self.variants.items() if name in only or not only}
        settings = self.settings | dict(changes)
        return self.model_copy(
            update={"settings": settings, "seeds": seeds or self.seeds, "variants": variants}
        )

    def resolve(self, project: Settings) -> dict[str, Settings]:
        """Each variant's whole settings, all checked before any is trained."""
        common = (read_preset(self.preset) if self.preset else {}) | self.settings
        base = project.changed(common, f"the study {self.name}")
        variants = {
            name: base.changed(changes or {}, f"the variant {name}")
            for name, changes in self.variants.items()
        }
        for name, settings in variants.items():
            if (settings.data, settings.split) != (project.data, project.split):
                raise TonguesegError(
                    f"The variant {name} changes data or split, which all variants share. "
                    "Set those in params.yaml."
                )
        return variants
