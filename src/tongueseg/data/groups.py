"""Photos that must stay on one side of every split: copies, and those of one subject."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tongueseg.data.copies import copy_pairs
from tongueseg.data.dataset import Sample
from tongueseg.files import digest


@dataclass(frozen=True)
class Group:
    name: str  # 16 hex digits that are as good as random
    samples: list[Sample]

    @property
    def labelled(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.mask]

    @property
    def has_tongue(self) -> bool:
        return any(sample.tongue_share for sample in self.samples)

    @property
    def origin(self) -> str:
        origins = Counter(sample.origin for sample in self.labelled)
        return max(sorted(origins), key=origins.__getitem__)

    @property
    def draw(self) -> float:
        """The group's place from 0 to 1, which decides whether it is held out."""
        return int(self.name, 16) / 16**16


def find_groups(samples: Sequence[Sample], subjects: Mapping[str, set[str]]) -> list[Group]:
    parents = list(range(len(samples)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    first_of: dict[str, int] = {}
    for index, sample in enumerate(samples):
        for subject in subjects.get(sample.id, ()):
            parents[root(index)] = root(first_of.setdefault(subject, index))
    for one, other in copy_pairs([sample.likeness for sample in samples]).tolist():
        parents[root(one)] = root(other)

    members = defaultdict(list)
    for index, sample in enumerate(samples):
        members[root(index)].append(sample)
    groups = [Group(_name(together, subjects), together) for together in members.values()]
    return sorted(groups, key=lambda group: group.name)


def _name(samples: list[Sample], subjects: Mapping[str, set[str]]) -> str:
    """A name that more photos of the subject, or smaller copies of the photo, do not change.

    The least fingerprint would not do: it falls as a group grows, which would hold out most of
    the large groups.
    """
    if names := {name for sample in samples for name in subjects.get(sample.id, ())}:
        return digest(["subject", min(names)])
    if len(samples) == 1:
        return samples[0].fingerprint
    return max(samples, key=lambda s: (bool(s.mask), s.image.stat().st_size, s.id)).fingerprint
