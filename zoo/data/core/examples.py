"""What the examples of all tasks have in common. Labels are optional everywhere."""

from collections.abc import Iterable
from typing import Any, Protocol, Self

from zoo.errors import DataError


class Example(Protocol):
    """What the shared code asks of any task's example type."""

    @property
    def id(self) -> str:
        """Unique within a data set."""

    @property
    def labelled(self) -> bool:
        """Whether the example can be trained on and scored."""

    def without_labels(self) -> Self:
        """The same input, with nothing that gives the answer away."""

    def fingerprint(self) -> str:
        """Text that changes whenever the example's features could."""


def repeated_id(key: str, where: str = "") -> DataError:
    """The error for examples that scores and submissions could not tell apart."""
    return DataError(f"Two examples{where} have the id {key!r}. Give each an id of its own.")


def check_ids(examples: Iterable[Any], where: str = "", copies: bool = False) -> None:
    """Refuse an id that comes twice. With `copies`, one example may come any number of times."""
    seen: dict[str, Any] = {}
    for example in examples:
        if (key := getattr(example, "id", None)) is not None:
            if key in seen and not (copies and seen[key] == example):
                raise repeated_id(key, where)
            seen[key] = example
