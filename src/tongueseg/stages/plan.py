"""What a Kubeflow run is asked to do, checked and pinned before any work starts."""

import json
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tongueseg.config import Settings
from tongueseg.data.sources import is_s3, sources_state
from tongueseg.data.versions import refuse_credentials
from tongueseg.errors import TonguesegError
from tongueseg.files import digest
from tongueseg.fingerprints import code_fingerprint
from tongueseg.sections import Section
from tongueseg.stages.origin import Origin
from tongueseg.stages.revision import Revision
from tongueseg.stages.run_key import earlier_model_digest


class Plan(Section):
    """Tasks take this as JSON, so their cache keys change with the data, settings and code."""

    settings: Settings
    origin: Origin
    mlflow_uri: str  # empty for the environment's, or the project's own store
    fingerprint: str = ""


class FoldPlan(Section):
    """An item of the training loop.

    It carries the plan since KFP's local runner puts the item in place of every other
    task's output that enters a loop.
    """

    fold: str
    plan: Plan


def read_request(
    settings: str, repository: str, revision: str, mlflow_uri: str, on_cluster: bool
) -> Plan:
    """`settings` holds changes, by dotted name, to the revision's params.yaml or the defaults."""
    refuse_credentials(mlflow_uri, "MLflow server")
    if on_cluster:
        _require_server("MLflow", mlflow_uri, "A store in a pod is lost with the pod.")
        if repository:
            _require_server("The repository", repository, "A pod cannot reach any other.")
    changes, commit, stored = _parse(settings), "", ""
    if repository:
        with Revision.open(repository, revision) as project:
            chosen = project.settings.changed(changes, "the run's settings")
            commit, stored = project.commit, project.dataset_hash(chosen.data)
    else:
        chosen = Settings().changed(changes, "the run's settings")
    for source in filter(is_s3, chosen.data.sources):
        refuse_credentials(source, "source")
    origin = Origin(
        data=chosen.data,
        demo_photos=chosen.demo.photos,
        repository=repository,
        commit=commit,
        stored=stored,
    )
    if on_cluster:
        _refuse_local_paths(chosen, origin)
    return Plan(settings=chosen, origin=origin, mlflow_uri=mlflow_uri)


def fingerprinted(plan: Plan) -> Plan:
    """Add what only the run itself can know: its image's code, and the files as they are now."""
    origin, table = plan.origin, plan.settings.split.subject_table
    sources = origin.data.sources
    if origin.repository:  # the commit pins whatever is in git or DVC
        sources, table = [each for each in sources if is_s3(each) and not origin.stored], None
    of_data = digest([code_fingerprint("origin"), sources_state(sources)])
    subjects = table and digest(Path(table).expanduser().read_bytes())
    earlier = plan.settings.training.start_from and earlier_model_digest(plan.settings)
    of_rest = digest([code_fingerprint("cluster"), subjects, earlier])
    origin = origin.model_copy(update={"fingerprint": of_data})
    return plan.model_copy(update={"origin": origin, "fingerprint": of_rest})


def _parse(settings: str) -> dict[str, Any]:
    try:
        return dict(json.loads(settings).items())
    except (ValueError, AttributeError):
        raise TonguesegError('Write the settings as JSON, as in {"split.folds": 3}.') from None


def _require_server(what: str, url: str, reason: str) -> None:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or _is_this_machine(parts.hostname or "localhost"):
        raise TonguesegError(
            f"{what} needs the http(s) address of a server, as the cluster sees it. {reason}"
        )


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost"


def _refuse_local_paths(settings: Settings, origin: Origin) -> None:
    def in_revision(path: str) -> bool:
        outside = Path(path).expanduser().is_absolute() or ".." in Path(path).parts
        return bool(origin.repository) and not outside

    for source in [] if origin.stored else settings.data.sources:
        if not (is_s3(source) or in_revision(source)):
            raise TonguesegError(
                f"data.sources: a pod cannot read {source}. Name an s3:// prefix, or a "
                "repository whose data is in its DVC remote."
            )
    if (table := settings.split.subject_table) and not in_revision(table):
        raise TonguesegError(
            f"split.subject_table: a pod cannot read {table}. Keep it in the run's repository."
        )
    earlier = settings.training.start_from
    if earlier and not earlier.startswith(("models:/", "runs:/")):
        raise TonguesegError(
            f"training.start_from: a pod cannot read {earlier}. Name a registered model."
        )
