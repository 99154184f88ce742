"""The registered model's versions, their aliases, and the record of who moved them."""

import getpass
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities.model_registry import RegisteredModel

from tongueseg.errors import TonguesegError
from tongueseg.files import digest
from tongueseg.registry.packaging import log_model
from tongueseg.registry.store import CHALLENGER, CHAMPION, MODEL

FORMER_CHAMPIONS = "former_champions"  # a tag of the registered model, the latest last


@dataclass(frozen=True)
class Version:
    number: str
    aliases: list[str]
    tags: dict[str, str]
    model_id: str
    description: str

    @property
    def uri(self) -> str:
        return f"models:/{MODEL}/{self.number}"


class Registry:
    def __init__(self, client: MlflowClient) -> None:
        self.client = client

    def versions(self) -> list[Version]:
        model = self._model()
        aliases = model.aliases if model else {}
        found = [
            Version(
                str(each.version),
                sorted(
                    name for name, number in aliases.items() if str(number) == str(each.version)
                ),
                each.tags,
                str(each.source).removeprefix("models:/"),
                each.description or "",
            )
            for each in self.client.search_model_versions(f"name = '{MODEL}'")
        ]
        return sorted(found, key=lambda version: int(version.number))

    def find(self, name: str) -> Version | None:
        """By number or by alias."""
        return next(
            (each for each in self.versions() if name in (each.number, *each.aliases)), None
        )

    def require(self, name: str) -> Version:
        if version := self.find(name):
            return version
        raise TonguesegError(f"{MODEL} has no version {name!r}. `tongueseg models` lists them.")

    def add(self, onnx: Path, run: str, tags: Mapping[str, str]) -> Version:
        """Make the file the challenger. A file that is registered already keeps its version."""
        if not self._model():
            self.client.create_registered_model(
                MODEL, description="Cuts the tongue out of a photo."
            )
        identity = {"model.digest": digest(onnx.read_bytes())}
        same = [each.number for each in self.versions() if identity.items() <= each.tags.items()]
        if same:
            number = same[0]
        else:
            logged = log_model(onnx, run, demo=tags["demo"] == "true")
            number = self.client.create_model_version(
                MODEL, logged.model_uri, run, identity, model_id=logged.model_id
            ).version
        self._tag(number, tags)
        self.client.set_registered_model_alias(MODEL, CHALLENGER, number)
        return self.require(str(number))

    def crown(self, version: Version, reason: str, forced: bool) -> None:
        former = self._former_champions()
        if champion := self.find(CHAMPION):
            former.append(champion.number)
        self._record(version, "promoted", reason)
        self._tag(version.number, {"promoted.forced": str(forced).lower()})
        self._move_champion(version, former)

    def rollback(self, reason: str) -> tuple[Version, Version]:
        """Restore the champion before this one. Returns the demoted and the restored version."""
        champion = self.require(CHAMPION)
        others = {version.number for version in self.versions()} - {champion.number}
        former = self._former_champions()
        while former and former[-1] not in others:  # deleted since
            former.pop()
        if not former:
            raise TonguesegError(f"There was no champion before version {champion.number}.")
        restored = self.require(former.pop())
        self._record(champion, "rolled_back", reason)
        self._record(restored, "restored", reason)
        self._move_champion(restored, former)
        return champion, restored

    def _model(self) -> RegisteredModel | None:
        found = self.client.search_registered_models(f"name = '{MODEL}'")
        return self.client.get_registered_model(MODEL) if found else None

    def _former_champions(self) -> list[str]:
        tags = self.client.get_registered_model(MODEL).tags
        return json.loads(tags.get(FORMER_CHAMPIONS, "[]"))

    def _move_champion(self, version: Version, former: list[str]) -> None:
        self.client.set_registered_model_alias(MODEL, CHAMPION, version.number)
        self.client.set_registered_model_tag(MODEL, FORMER_CHAMPIONS, json.dumps(former))

    def _record(self, version: Version, event: str, reason: str) -> None:
        """Tags hold the latest event of each kind, and the description all of them."""
        who, when = getpass.getuser(), datetime.now(UTC).isoformat(timespec="seconds")
        self._tag(version.number, {f"{event}.by": who, f"{event}.at": when, f"{event}.why": reason})
        # Indented, so that MLflow's Markdown shows the reason as it was typed.
        line = f"    {when} {event} by {who}: {' '.join(reason.split())}"
        self.client.update_model_version(MODEL, version.number, f"{version.description}\n{line}")

    def _tag(self, number: str, tags: Mapping[str, str]) -> None:
        for name, value in tags.items():
            self.client.set_model_version_tag(MODEL, number, name, value)
