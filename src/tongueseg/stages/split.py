"""Stage 2: a hold-out and k folds that no subject and no copy of a photo crosses."""

from collections import Counter
from pathlib import Path

from tongueseg.data.assign import assign
from tongueseg.data.dataset import Dataset
from tongueseg.data.groups import find_groups
from tongueseg.data.settings import SplitSettings
from tongueseg.data.splits import HOLDOUT, Splits
from tongueseg.data.subjects import find_subjects
from tongueseg.data.summary import listed


def split(settings: SplitSettings, dataset: Path, out: Path) -> Splits:
    """If `out` exists, the photos in it keep their side of the hold-out."""
    photos = Dataset.load(dataset)
    earlier = Splits.load(out) if out.exists() and out.stat().st_size else None
    subjects = find_subjects(photos.samples, settings)
    splits = assign(find_groups(photos.samples, subjects), settings, earlier)
    splits.save(out)

    print(_describe(photos, splits))
    if subjects and (unnamed := {s.origin for s in photos.samples if s.id not in subjects}):
        print(f"No subjects are known in:{listed(sorted(unnamed))}")
    if earlier and (moves := _moves(photos, earlier, splits)):
        same_rule = earlier.holdout_rule == splits.holdout_rule
        cause = "to prevent a leak or an empty hold-out" if same_rule else "as its setting changed"
        print(f"The hold-out changed, {cause}:{listed(moves)}")
    return splits


def _describe(photos: Dataset, splits: Splits) -> str:
    sizes = Counter(splits.split[sample.id] for sample in photos.labelled)
    groups = {splits.group[sample.id] for sample in photos.labelled}
    folds = ", ".join(str(sizes[fold]) for fold in splits.folds)
    return (
        f"Split {sizes.total()} labelled photos in {len(groups)} groups: {sizes[HOLDOUT]} held "
        f"out, {f'folds of {folds}' if folds else 'no folds'}."
    )


def _moves(photos: Dataset, earlier: Splits, splits: Splits) -> list[str]:
    was_held = {row.id: row.split == HOLDOUT for row in earlier.assignments if row.labelled}
    return sorted(
        f"{sample.source} moved {'out of' if was_held[sample.id] else 'into'} the hold-out"
        for sample in photos.labelled
        if sample.id in was_held and was_held[sample.id] != (splits.split[sample.id] == HOLDOUT)
    )
