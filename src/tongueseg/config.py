"""params.yaml as typed, validated settings."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationError, field_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from tongueseg.data.settings import DataSettings, SplitSettings
from tongueseg.errors import TonguesegError
from tongueseg.networks.settings import CascadeSettings, Framing, NetworkSettings
from tongueseg.sections import Section
from tongueseg.training.settings import FinetuneSettings, PretrainSettings, TrainingSettings

Model = TypeVar("Model", bound=BaseModel)


class PromoteSettings(Section):
    min_iou: float = Field(0.95, ge=0, le=1)
    max_latency_ms: PositiveFloat = 50
    margin: float = Field(0.005, ge=0, le=1)
    min_photos: int = Field(10, ge=2)


class DemoSettings(Section):
    photos: int = Field(80, ge=10)
    max_steps: PositiveInt = 80


class Settings(Section):
    data: DataSettings = DataSettings()
    split: SplitSettings = SplitSettings()
    network: NetworkSettings = CascadeSettings()
    training: TrainingSettings = TrainingSettings()
    pretrain: PretrainSettings = PretrainSettings()
    finetune: FinetuneSettings = FinetuneSettings()
    promote: PromoteSettings = PromoteSettings()
    demo: DemoSettings = DemoSettings()

    @field_validator("network", mode="before")
    @classmethod
    def _cascade_unless_named(cls, section: object) -> object:
        return {"name": "cascade", **section} if isinstance(section, dict) else section

    @classmethod
    def load(cls, path: Path) -> Self:
        return validate(cls, read_yaml(path), path)

    def changed(self, changes: Mapping[str, Any], where: object = "the changes") -> Self:
        """A copy with values set by dotted name, such as `{"split.folds": 0}`."""
        return validate(type(self), apply_changes(self.model_dump(mode="json"), changes), where)

    def shareable(self) -> dict[str, Any]:
        """The settings without local paths, which may hold patients' names."""
        shared = self.model_dump(mode="json")
        shared["data"]["sources"] = [without_path(source) for source in self.data.sources]
        for section, key in (
            ("split", "holdout_source"),
            ("split", "subject_table"),
            ("training", "start_from"),
        ):
            shared[section][key] = shared[section][key] and without_path(shared[section][key])
        return shared


def without_path(place: str) -> str:
    return place if place.startswith(("s3://", "models:/", "runs:/")) else "(a local path)"


def read_yaml(source: Path | str) -> Any:
    """A file or a text, read as DVC reads it. Comments are kept, for writing it back."""
    if isinstance(source, Path) and not source.is_file():
        raise TonguesegError(f"There is no {source}. `tongueseg init` makes a project folder.")
    try:
        return YAML().load(source.read_bytes() if isinstance(source, Path) else source)
    except YAMLError as error:
        raise TonguesegError(f"{source} is not valid UTF-8 YAML: {error}") from None


def parse_changes(assignments: Iterable[str]) -> dict[str, Any]:
    """`section.key=value` texts as a mapping."""
    changes = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise TonguesegError(f"Write {assignment!r} as section.key=value.")
        changes[name.strip()] = read_yaml(value)
    return changes


def apply_changes(tree: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    # Each network has settings of its own, which a change of network leaves behind.
    if changes.get("network.name", tree["network"]["name"]) != tree["network"]["name"]:
        for key in tree["network"].keys() - {"name", *Framing.model_fields}:
            del tree["network"][key]
    for name, value in changes.items():
        section, _, key = name.partition(".")
        tree.setdefault(section, {})[key] = value
    return tree


def validate(model: type[Model], content: object, where: object) -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = "".join(f"\n  {explain(problem, model)}" for problem in error.errors())
        raise TonguesegError(f"Bad settings in {where}:{problems}") from None


def explain(problem: ErrorDetails, model: type[BaseModel]) -> str:
    path = [str(part) for part in problem["loc"]]
    if path[:1] == ["network"]:
        del path[1:2]  # pydantic puts the network's name here
    name = ".".join(path) or "the file"
    if problem["type"] != "extra_forbidden":
        return f"{name}: {problem['msg'].removeprefix('Value error, ')} (got {problem['input']!r})"
    schema = model.model_json_schema()
    known = {
        key for part in (schema, *schema.get("$defs", {}).values()) for key in part["properties"]
    }
    guesses = get_close_matches(path[-1], known - {path[-1]}, n=1)
    return f"{name} is not a setting here" + "".join(f"; did you mean {key}?" for key in guesses)
