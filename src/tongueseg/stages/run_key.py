"""The name by which every stage of one run finds the same MLflow run."""

from pathlib import Path

from tongueseg import project
from tongueseg.config import Settings
from tongueseg.errors import TonguesegError
from tongueseg.files import digest
from tongueseg.fingerprints import code_fingerprint


def run_key(
    settings: Settings, dataset: Path = project.DATASET, splits: Path = project.SPLITS
) -> str:
    """The same for all stages of one run, and again when an interrupted run carries on."""
    from tongueseg.data.dataset import Dataset

    earlier = settings.training.start_from and earlier_model_digest(settings)
    return digest(
        [
            settings.model_dump(mode="json", exclude={"promote"}),
            [code_fingerprint("pretrain"), code_fingerprint("finetune"), earlier],
            [Dataset.load(dataset).digest, digest(splits.read_bytes())],
        ]
    )


def earlier_model_digest(settings: Settings) -> str:
    from tongueseg.inference.model_file import model_bytes

    earlier = str(settings.training.start_from)
    if Path(earlier).resolve().is_relative_to(project.OUTPUTS.resolve()):
        raise TonguesegError(f"This run replaces {earlier}. Start from a copy outside outputs/.")
    return digest(model_bytes(earlier))
