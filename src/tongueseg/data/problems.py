"""What is wrong with a source file."""

from dataclasses import dataclass

from tongueseg.errors import TonguesegError


class BadFile(TonguesegError):
    """The cause and the remedy. Whoever catches this knows the file and adds its name."""


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    cause: str  # with its remedy

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"
