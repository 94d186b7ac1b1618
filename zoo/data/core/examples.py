"""What the examples and predictions of all tasks have in common. Labels are optional everywhere."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

from zoo.errors import DataError
from zoo.progress import log
from zoo.text.words import split_words


@dataclass(frozen=True)
class ConfidenceFeatures:
    """The probability that the model gave an answer, and named signs of how well the answer fits its question.

    `objection` says why the question cannot have been answered, where that is plain from its words.
    """

    probability: float = 0.0
    signs: tuple[tuple[str, float], ...] = ()
    objection: str | None = None


MAX_QUESTION = 2_000


def check_question(question: str, subject: str) -> None:
    """Refuse a question about a database or a page that is empty or too long."""
    if not isinstance(question, str):
        raise DataError(f"A question is text, not a {type(question).__name__}.")
    if len(question) > MAX_QUESTION:
        raise DataError(f"The question has {len(question):,} characters. Keep it to {MAX_QUESTION:,}.")
    if not split_words(question):
        raise DataError(f"The question is empty. Ask something about the {subject}.")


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


def keyed_predictions(entries: Iterable[tuple[str, str, Any]], examples: Sequence[Any], unit: str) -> dict[str, Any]:
    """Predictions by id, from the place, the id and the prediction of each entry in a file. Some may be missing."""
    known, found = {example.id for example in examples}, {}
    for place, key, prediction in entries:
        if key not in known:
            raise DataError(f"{place} has the id {key[:80]!r}, which no {unit} has. Check the data and the split.")
        if key in found:
            raise DataError(f"{place} repeats the id {key[:80]!r}. Keep one prediction for each {unit}.")
        found[key] = prediction
    if missing := len(known) - len(found):
        log.warning(f"Predictions are missing for {missing:,} of the {unit}s. They count as wrong.")
    return found
