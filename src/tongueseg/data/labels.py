"""What a label's name means for the mask."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from tongueseg.data.dataset import BACKGROUND, IGNORED, TONGUE
from tongueseg.data.problems import BadFile

TONGUE_NAMES = {"tongue", "tongues", "tongue body", "shetou", "舌", "舌头", "舌体", "舌頭", "舌體"}
# These can be in front of a tongue. Other labels, such as a coating or a face, take nothing away.
IN_FRONT = {"lip", "lips", "upper lip", "lower lip", "tooth", "teeth"}
IN_FRONT |= {"唇", "嘴唇", "上唇", "下唇", "牙", "牙齿"}
RESERVED = {"background": BACKGROUND, "ignore": IGNORED}
INSTANCE_NUMBER = re.compile(r"(?<=\D) ?\d+$")


def fold(name: str) -> str:
    """A name without the differences that nobody means: case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Labels:
    def __init__(self, tongue_labels: Sequence[str] = ()) -> None:
        self._patterns = [_words(label).replace("[", "[[]") for label in tongue_labels]
        self.others: Counter[str] = Counter()  # label -> photos that have it beside a tongue

    def value(self, label: str) -> int | None:
        """What a region with this label is painted as, or None to leave the mask as it is."""
        whole = _words(label)
        name = INSTANCE_NUMBER.sub("", whole)
        if name in RESERVED:
            return RESERVED[name]
        if name in TONGUE_NAMES or any(
            fnmatchcase(whole, pattern) or fnmatchcase(name, pattern) for pattern in self._patterns
        ):
            return TONGUE
        return BACKGROUND if name in IN_FRONT else None

    def names_class(self, number: int) -> bool:
        """Whether the user gave this mask value as the tongue's."""
        return number > 0 and str(number) in self._patterns

    def require_tongue(self, labels: Iterable[str]) -> None:
        """Refuse a photo's labels if there are some and none is a tongue."""
        values = {label: self.value(label) for label in labels}
        if values and TONGUE not in values.values():
            found = ", ".join(f'"{label}"' for label in values)
            raise BadFile(
                f"has no tongue label, only {found}. Rename the tongue's label, "
                "or add it to data.tongue_labels (--tongue-label)."
            )
        self.others.update(label for label, value in values.items() if value is None)


def _words(label: str) -> str:
    return fold(re.sub(r"[-_]", " ", label))
