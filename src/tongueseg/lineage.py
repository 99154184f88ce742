"""Which photos a model has seen, so that they are never scored as unseen."""

from collections.abc import Mapping, Sequence

from tongueseg.data.copies import resembles
from tongueseg.data.dataset import Sample

Seen = dict[str, list[str]]  # a model card's `trained_on`
NOTHING: Seen = {"fingerprints": [], "groups": [], "likenesses": []}


def with_samples(seen: Seen, samples: Sequence[Sample], group: Mapping[str, str]) -> Seen:
    added = {
        "fingerprints": {sample.fingerprint for sample in samples},
        "groups": {group[sample.id] for sample in samples},
        "likenesses": {sample.likeness for sample in samples},
    }
    return {kind: sorted(names.union(seen[kind])) for kind, names in added.items()}


def unseen(seen: Seen, samples: Sequence[Sample], group: Mapping[str, str]) -> list[Sample]:
    """The samples that share no group with a seen photo or a copy of one."""
    fingerprints = set(seen["fingerprints"])
    copies = resembles([sample.likeness for sample in samples], seen["likenesses"])
    groups = set(seen["groups"]) | {
        group[sample.id]
        for sample, is_copy in zip(samples, copies, strict=True)
        if is_copy or sample.fingerprint in fingerprints
    }
    return [sample for sample in samples if group[sample.id] not in groups]
