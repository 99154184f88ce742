"""Getting back the very dataset that a registered model records."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tongueseg.data.settings import DataSettings
from tongueseg.data.sources import is_s3
from tongueseg.data.versions import Provenance, dvc_hash, pull_hash
from tongueseg.errors import TonguesegError
from tongueseg.project import DATASET
from tongueseg.stages.origin import Origin
from tongueseg.stages.prepare import prepare


def fetch_dataset(
    provenance: Provenance, settings: Mapping[str, Any], project: Path, scratch: Path
) -> Path:
    """The dataset's folder, from the nearest place that has it. `settings` are shareable ones."""
    wanted, out = provenance.dvc_hash, scratch / "dataset"
    if dvc_hash(project / DATASET) == wanted:
        return project / DATASET
    data = DataSettings.model_validate(settings["data"])
    places: dict[str, Callable[[], object]] = {}
    if (project / ".dvc").is_dir():
        places["this project's DVC cache and remote"] = lambda: pull_hash(project, wanted, out)
    if provenance.repository:
        places[provenance.repository] = lambda: Origin.recorded(provenance, data).make(out)
    if data.sources and all(map(is_s3, data.sources)):
        places[", ".join(data.sources)] = lambda: prepare(data, out, quiet=True)

    failures = ""
    for place, fetch in places.items():
        try:
            fetch()
        except TonguesegError as error:
            failures += f"\n  {place}: {error}"
            continue
        if dvc_hash(out) == wanted:
            return out
        failures += f"\n  {place}: its photos now make another dataset"
    raise TonguesegError(
        f"the dataset {wanted} cannot be had. Work in the project that made it, or in a clone "
        f"after `dvc push`.{failures}"
    )
