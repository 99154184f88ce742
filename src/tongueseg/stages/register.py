"""Stage 7: the model becomes the registry's challenger, with the whole record of its making."""

from dataclasses import asdict
from importlib.metadata import version as installed_version
from pathlib import Path

from tongueseg.config import Settings
from tongueseg.data.dataset import Dataset
from tongueseg.data.versions import Provenance, dvc_hash
from tongueseg.evaluation.metrics import summarise
from tongueseg.evaluation.report import render_report
from tongueseg.evaluation.results import Results
from tongueseg.files import digest, read_json
from tongueseg.fingerprints import STAGES, code_fingerprint
from tongueseg.registry.store import connected
from tongueseg.registry.tracking import Runs, numbers
from tongueseg.registry.versions import Registry, Version


def register(
    settings: Settings,
    dataset: Path,
    splits: Path,
    evaluation: Path,
    exported: Path,
    run_key: str,
    repository: str = "",
    revision: str = "",
) -> Version:
    """`exported` is the folder that `export` wrote. Safe to run again after any failure."""
    photos, results = Dataset.load(dataset), Results.load(evaluation)
    summary, costs = results.summary, read_json(exported / "latency.json")
    figures = {"cv": summary["cv"], "holdout": summary["holdout"], "latency": costs}
    provenance = Provenance(dvc_hash(dataset), repository, revision)
    code = digest([code_fingerprint(stage) for stage in STAGES])
    tags = {
        "demo": str(summary["demo"]).lower(),
        "network": summary["network"]["name"],
        "finetuned": str(summary["finetuning"]["kept"]).lower(),
        "code.version": f"{installed_version('tongueseg')}+{code}",
        "latency.machine": costs["machine"],
        **{f"dataset.{name}": value for name, value in asdict(provenance).items() if value},
    }
    with connected(create=True) as client:
        runs = Runs(client, run_key)
        parent = runs.open(settings.shareable(), summary["demo"])
        for (stage, fold), points in results.curves.groupby(["stage", "fold"]):
            runs.log_curve(str(stage), str(fold), points.to_dict("records"))
        for fold, scores in results.photos.groupby("fold"):
            runs.log_figures(runs.child(str(fold)), summarise(scores))
        for name, value in tags.items():
            client.set_tag(parent, name, value)
        report = render_report(evaluation, photos, costs, with_names=False)
        client.log_text(parent, report, "report.html")
        client.log_dict(parent, settings.shareable(), "settings.json")
        client.log_text(parent, splits.read_text("utf-8"), "splits.csv")
        client.log_artifact(parent, str(evaluation / "photos.csv"))

        # The registry shows a version's tags, and not its run's metrics.
        tags |= {"run": parent} | {name: str(value) for name, value in numbers(figures).items()}
        version = Registry(client).add(exported / "model.onnx", parent, tags)
        tuning = {when: summary["finetuning"][when]["cv"]["iou"] for when in ("before", "after")}
        runs.log_figures(parent, figures | {"finetuning.cv_iou": tuning}, version.model_id)
        runs.close("FINISHED")
    return version
