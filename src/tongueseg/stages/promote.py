"""A person's call: move `champion` to a version that passes the gate."""

from dataclasses import dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow import MlflowClient

from tongueseg.config import PromoteSettings
from tongueseg.data.dataset import Dataset
from tongueseg.data.splits import Splits
from tongueseg.data.versions import Provenance
from tongueseg.errors import TonguesegError
from tongueseg.files import read_json
from tongueseg.inference.segmenter import Segmenter
from tongueseg.registry.gate import Check, Comparison, compare_models
from tongueseg.registry.store import CHALLENGER, CHAMPION, connected, project_folder
from tongueseg.registry.versions import Registry, Version
from tongueseg.stages.fetch import fetch_dataset


@dataclass(frozen=True)
class Outcome:
    candidate: Version
    champion: Version | None  # before the call
    comparison: Comparison
    promoted: bool


def promote(
    rules: PromoteSettings,
    name: str = CHALLENGER,
    reason: str = "",
    force: bool = False,
    dry_run: bool = False,
    dataset: Path | None = None,
) -> Outcome:
    """Without `dataset`, the one that the candidate records is found or fetched."""
    if force and not reason.strip():
        raise TonguesegError("--force needs a --reason, which is recorded on the version.")
    with connected() as client:
        registry = Registry(client)
        candidate, champion = registry.require(name), registry.find(CHAMPION)
        models = {"candidate": Segmenter.load(candidate.uri)}
        if models["candidate"].card.demo:
            raise TonguesegError(
                f"Version {candidate.number} is a demo model, trained on generated pictures, and "
                "is never promoted. Name your photos in data.sources and run `dvc repro`."
            )
        if champion == candidate:
            already = Check(True, f"version {candidate.number} is the champion already")
            return Outcome(candidate, champion, Comparison([already], {}), promoted=False)
        try:
            models |= {"champion": Segmenter.load(champion.uri)} if champion else {}
            comparison = compare_on_holdout(client, candidate, models, rules, dataset)
        except TonguesegError as error:
            comparison = Comparison([Check(False, f"the models cannot be scored: {error}")], {})
        promoted = (comparison.passed or force) and not dry_run
        if promoted:
            if registry.find(CHAMPION) != champion:
                raise TonguesegError("The champion changed during the comparison. Promote again.")
            findings = "; ".join(check.text.split(";")[0] for check in comparison.checks)
            registry.crown(candidate, reason or findings, forced=not comparison.passed)
        return Outcome(candidate, champion, comparison, promoted)


def compare_on_holdout(
    client: MlflowClient,
    candidate: Version,
    models: dict[str, Segmenter],
    rules: PromoteSettings,
    dataset: Path | None,
) -> Comparison:
    if "run" not in candidate.tags:
        raise TonguesegError(f"version {candidate.number} has no record of its dataset")
    with TemporaryDirectory(prefix="tongueseg-") as scratch:
        splits, settings = (
            Path(client.download_artifacts(candidate.tags["run"], name, scratch))
            for name in ("splits.csv", "settings.json")
        )
        provenance = Provenance(
            **{
                each.name: candidate.tags.get(f"dataset.{each.name}", "")
                for each in fields(Provenance)
            }
        )
        root = dataset or fetch_dataset(
            provenance, read_json(settings), project_folder(), Path(scratch)
        )
        return compare_models(models, Dataset.load(root), Splits.load(splits), rules)
