"""Choosing the hold-out and the folds, a whole group at a time."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from tongueseg.data.copies import matches
from tongueseg.data.dataset import Sample
from tongueseg.data.groups import Group
from tongueseg.data.settings import SplitSettings
from tongueseg.data.splits import HOLDOUT, NEVER_SCORED, Assignment, Splits
from tongueseg.errors import TonguesegError

# A small dataset's hold-out is topped up to this many groups, if its share comes to as many.
FEWEST_HELD_OUT = 2


def assign(groups: Sequence[Group], settings: SplitSettings, earlier: Splits | None) -> Splits:
    rule = (
        f"source {settings.holdout_source}"
        if settings.holdout_source
        else f"share {settings.holdout}"
    )
    scorable = sum(group.has_tongue for group in groups)
    _require_enough(scorable, settings, bool(settings.holdout or settings.holdout_source))

    if settings.holdout_source:
        held = _hold_out_source(groups, settings.holdout_source)
    elif settings.holdout:
        remembered = earlier if earlier and earlier.holdout_rule == rule else None
        held = _hold_out_share(groups, settings, _earlier_sides(groups, remembered))
    else:
        held = set()
    rest = [group for group in groups if group.labelled and group.name not in held]
    _require_enough(
        sum(group.has_tongue for group in rest), settings, False, " outside the hold-out"
    )

    split = dict.fromkeys(held, HOLDOUT) | _deal_folds(rest, settings.folds)
    rows = [
        Assignment(s.id, group.name, split.get(group.name, NEVER_SCORED), bool(s.mask), s.likeness)
        for group in groups
        for s in group.samples
    ]
    return Splits(sorted(rows, key=lambda row: row.id), rule)


def _require_enough(groups: int, settings: SplitSettings, holdout: bool, where: str = "") -> None:
    needed = max(settings.folds, 1) + holdout
    if groups < needed:
        raise TonguesegError(
            f"Too few photos: {settings.folds} folds{' and a hold-out' * holdout} need {needed} "
            f"labelled with a tongue{where}, and there are {groups}, counting copies and photos "
            "of one subject once. Label more, or lower split.folds (--folds) or split.holdout "
            "(--holdout); either may be 0."
        )


def _earlier_sides(groups: Sequence[Group], earlier: Splits | None) -> dict[str, bool]:
    """Whether each group that the earlier split knew stays in the hold-out.

    A group that joins both sides leaves it, because earlier models have trained on a part.
    """
    rows = earlier.assignments if earlier else []
    rows = [row for row in rows if row.labelled or row.split == HOLDOUT]
    photos = [(group.name, sample) for group in groups for sample in group.samples]
    by_id = {row.id: row for row in rows}
    sides = defaultdict(list)
    for name, sample in photos:
        if sample.id in by_id:
            sides[name].append(by_id.pop(sample.id).split == HOLDOUT)
    # The rows left over are of photos that have gone, perhaps replaced by re-saved copies.
    gone = list(by_id.values())
    for new, old in matches([s.likeness for _, s in photos], [row.likeness for row in gone]):
        sides[photos[new][0]].append(gone[old].split == HOLDOUT)
    return {name: all(held) for name, held in sides.items()}


def _hold_out_share(
    groups: Sequence[Group], settings: SplitSettings, earlier: dict[str, bool]
) -> set[str]:
    held = {
        group.name
        for group in groups
        if earlier.get(group.name, bool(group.labelled) and group.draw < settings.holdout)
    }
    # By chance a small dataset can get too few, or too many. Only new groups make up for it.
    scorable = sorted(group.name for group in groups if group.has_tongue)
    fewest = max(1, min(FEWEST_HELD_OUT, round(settings.holdout * len(scorable))))
    most = len(scorable) - max(settings.folds, 1)
    count = len(held.intersection(scorable))
    new = [name for name in scorable if name not in earlier]
    if count > most:
        return held - set([name for name in reversed(new) if name in held][: count - most])
    spare = [name for name in new if name not in held] or ([] if count else scorable)
    return held | set(spare[: max(0, min(fewest, most) - count)])


def _hold_out_source(groups: Sequence[Group], source: str) -> set[str]:
    folder = Path(source).expanduser().absolute()

    def within(sample: Sample) -> bool:
        inside = Path(sample.source).expanduser().absolute().is_relative_to(folder)
        return inside or Path(sample.origin).name == source

    held = [group for group in groups if any(map(within, group.samples))]
    if not any(group.has_tongue for group in held):
        origins = sorted({sample.origin for group in groups for sample in group.labelled})
        raise TonguesegError(
            f"split.holdout_source: no labelled tongue comes from {source}. "
            f"The labelled sources are {', '.join(origins)}."
        )
    return {group.name for group in held}


def _deal_folds(groups: Sequence[Group], folds: int) -> dict[str, str]:
    """Deal the largest groups first, each to the fold that has least of its source."""
    if not folds:
        return {}
    dealt, totals, of_kind = {}, Counter[int](), Counter[tuple[int, str, bool]]()
    for group in sorted(groups, key=lambda g: (not g.has_tongue, -len(g.labelled), g.name)):
        kind = group.origin, group.has_tongue
        _, _, fold = min((of_kind[fold, *kind], totals[fold], fold) for fold in range(folds))
        of_kind[fold, *kind] += len(group.labelled)
        totals[fold] += len(group.labelled)
        dealt[group.name] = str(fold)
    return dealt
