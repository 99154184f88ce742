"""Stage 5: score every model on photos that it has not seen, and decide on fine-tuning."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from tongueseg.data.dataset import Dataset, Sample, read_mask
from tongueseg.data.splits import FINAL, Splits
from tongueseg.evaluation.metrics import summarise
from tongueseg.evaluation.overlays import draw_errors
from tongueseg.evaluation.results import OVERLAYS, Results
from tongueseg.evaluation.robustness import robustness
from tongueseg.evaluation.scoring import score_photos, suspects
from tongueseg.evaluation.statistics import iou_change
from tongueseg.files import replacing, write_json
from tongueseg.inference.segmenter import Segmenter
from tongueseg.lineage import unseen
from tongueseg.networks.whole_photo import WholePhoto
from tongueseg.photos import load_photo
from tongueseg.training.trained import WEIGHTS, Trained, load_weights, network_settings

WORST_PHOTOS, SUSPECT_LABELS, ROBUSTNESS_PHOTOS, FIT_PHOTOS = 10, 15, 40, 64
# Fine-tuning is dropped when it loses IoU at 95% confidence. Without folds only the training photos
# can tell, and a better model may well fit those up to this much less closely.
TRAINING_LOSS = 0.01

Models = dict[str, Path]  # a trained model's folder, by fold


def evaluate(
    dataset: Path,
    splits: Path,
    pretrained: Sequence[Path],
    finetuned: Sequence[Path],
    out: Path,
    metrics: Path,
) -> dict[str, Any]:
    """`pretrained` and `finetuned` hold a folder for each fold and for the final model."""
    judge = Judge(Dataset.load(dataset), Splits.load(splits))
    models = {
        stage: dict(sorted((Trained.load(folder).fold, folder) for folder in folders))
        for stage, folders in (("pretrain", pretrained), ("finetune", finetuned))
    }
    scores = {stage: judge.score_unseen(by_fold) for stage, by_fold in models.items()}
    finetuning = judge.decide(models, scores)
    stage = "finetune" if finetuning["kept"] else "pretrain"
    photos, chosen = scores[stage], models[stage]
    card = load_weights(chosen[FINAL])[1]
    headline = {"demo": card.demo, **cv_and_holdout(photos)}
    shown = {
        "worst": list(photos.dropna(subset="iou").nsmallest(WORST_PHOTOS, "iou")["id"]),
        "suspects": list(suspects(photos, SUSPECT_LABELS)["id"]),
    }
    held_out = photos[photos["fold"] == FINAL].dropna(subset="iou")["id"][:ROBUSTNESS_PHOTOS]
    summary = headline | shown
    summary |= {
        "network": card.network,
        "finetuning": finetuning,
        "seen_before": sum(len(judge.splits.scored(judge.dataset, f)) for f in chosen)
        - len(photos),
        "robustness": robustness(open_trained(chosen[FINAL]), [judge.sample[i] for i in held_out]),
    }
    with replacing(out) as draft:
        Results(summary, photos, learning_curves(models)).save(draft)
        shutil.copyfile(chosen[FINAL] / WEIGHTS, draft / WEIGHTS)
        pictured = photos[photos["id"].isin(shown["worst"] + shown["suspects"])]
        judge.draw_overlays(pictured, chosen, draft / OVERLAYS)
    brief = {
        when: {part: figures["iou"] for part, figures in finetuning[when].items()}
        for when in ("before", "after")
    }
    write_json(metrics, headline | {"finetuning": {"kept": finetuning["kept"], **brief}})
    return headline


class Judge:
    def __init__(self, dataset: Dataset, splits: Splits) -> None:
        self.dataset, self.splits = dataset, splits
        self.sample = {sample.id: sample for sample in dataset.samples}

    def score(self, folder: Path, samples: Sequence[Sample]) -> pd.DataFrame:
        ordered = sorted(samples, key=lambda sample: sample.id)
        return score_photos(open_trained(folder), ordered, self.splits.group)

    def score_unseen(self, models: Models) -> pd.DataFrame:
        tables = []
        for fold, folder in models.items():
            scored = self.splits.scored(self.dataset, fold)
            fresh = unseen(Trained.load(folder).inherited, scored, self.splits.group)
            tables.append(self.score(folder, fresh).assign(fold=fold))
        return pd.concat(tables, ignore_index=True)

    def decide(self, models: dict[str, Models], scores: dict[str, pd.DataFrame]) -> dict[str, Any]:
        """One decision for all folds. The hold-out has no say."""
        ran = bool(Trained.load(models["finetune"][FINAL]).history)
        change = iou_change(*(table[table["fold"] != FINAL] for table in scores.values()))
        basis, allowed = "out-of-fold photos", 0.0
        if change is None:
            labelled, _ = self.splits.training(self.dataset, FINAL)
            some = sorted(labelled, key=lambda sample: sample.id)[:FIT_PHOTOS]
            change = iou_change(*(self.score(each[FINAL], some) for each in models.values()))
            basis, allowed = "training photos", TRAINING_LOSS
        return {
            "ran": ran,
            "kept": ran and not (change and change.high < -allowed),
            "basis": basis,
            "change": change and asdict(change),
            "before": cv_and_holdout(scores["pretrain"]),
            "after": cv_and_holdout(scores["finetune"]),
        }

    def draw_overlays(self, photos: pd.DataFrame, models: Models, folder: Path) -> None:
        folder.mkdir()
        for fold, ids in photos.groupby("fold")["id"]:
            segmenter = open_trained(models[str(fold)])
            for sample in (self.sample[each] for each in ids):
                assert sample.mask is not None
                pixels, mask = load_photo(sample.image).pixels, segmenter.predict(sample.image).mask
                if picture := draw_errors(pixels, mask, read_mask(sample.mask)):
                    (folder / f"{sample.id}.jpg").write_bytes(picture)


def open_trained(folder: Path) -> Segmenter:
    torch.set_num_threads(1)  # photos are scored side by side instead
    network, card = load_weights(folder)
    return Segmenter(WholePhoto(network, network_settings(card)).run, card)


def cv_and_holdout(photos: pd.DataFrame) -> dict[str, Any]:
    held_out = photos["fold"] == FINAL
    return {"cv": summarise(photos[~held_out]), "holdout": summarise(photos[held_out])}


def learning_curves(models: dict[str, Models]) -> pd.DataFrame:
    points = [
        {"stage": stage, "fold": fold, **point}
        for stage, by_fold in models.items()
        for fold, folder in by_fold.items()
        for point in Trained.load(folder).history
    ]
    return pd.DataFrame(points, columns=None if points else ["stage", "fold", "step", "loss"])
