"""The submission format of the Spider family: a query a line, and a blank line between conversations."""

import re
from collections.abc import Sequence
from typing import ClassVar

from zoo.data.core.reader import Reader
from zoo.data.sql.examples import NO_QUERY, Conversation, SQLPrediction, text_or_tree
from zoo.errors import DataError
from zoo.progress import log
from zoo.sql.lexing import one_line
from zoo.sql.printing import to_spider_sql
from zoo.sql.schema import Schema


def submission_lines(predictions: Sequence[SQLPrediction | str], example: Conversation) -> list[str]:
    """One conversation's predictions as the official scorer is given them. A line of text passes through unchanged."""
    return [_line(text_or_tree(prediction), example.database.schema) for prediction in predictions]


def as_shown(predictions: Sequence[SQLPrediction | str]) -> list[SQLPrediction | str]:
    """A model's answers as the SQL that its user is shown, which the official scorers cannot always read."""
    return [one.sql if isinstance(one, SQLPrediction) and one.sql and not one.error else one for one in predictions]


def _line(prediction: SQLPrediction | str, schema: Schema) -> str:
    if isinstance(prediction, str):
        return line if (line := one_line(prediction, schema)).strip() else NO_QUERY
    return to_spider_sql(prediction.query, schema) if prediction.query else NO_QUERY


class ConversationReader(Reader):
    """A data set of conversations that is scored like SParC."""

    task = "sql"
    metrics = ("exact_match", "execution")
    separator: ClassVar[str] = "\n"
    """What stands between two conversations' lines."""

    def format_submission(
        self, predictions: Sequence[Sequence[SQLPrediction | str]], examples: Sequence[Conversation]
    ) -> str:
        """A query a line."""
        groups = (submission_lines(turns, example) for turns, example in zip(predictions, examples, strict=True))
        return self.separator.join("".join(f"{line}\n" for line in lines) for lines in groups)

    def parse_submission(self, text: str, examples: Sequence[Conversation]) -> list[list[str]]:
        """Pair lines with turns. A short file or conversation is filled with wrong answers; a long one is refused."""
        # As in the official scorer, a tab ends the query, so that a gold file also reads as predictions.
        lines = [line.strip().split("\t")[0] for line in text.rstrip().split("\n")] if text.strip() else []
        if self.separator and any(len(example.turns) > 1 for example in examples):
            groups = [group.split("\n") for group in re.split(r"\n{2,}", "\n".join(lines).strip("\n")) if group]
        else:
            spaced = sum(map(bool, lines)) == len(examples) or bool(self.separator)
            groups = [[line] if line else [] for line in lines if line or not spaced]
        if len(groups) > len(examples):
            raise DataError(
                f"The predictions answer {len(groups):,} examples, but {self.name} has {len(examples):,} here. "
                "Check the data and the split."
            )
        groups += [[] for _ in examples[len(groups) :]]
        missing = 0
        for number, (group, example) in enumerate(zip(groups, examples, strict=True), 1):
            if len(group) > len(example.turns):
                raise DataError(
                    f"Conversation {number} of the predictions has {len(group)} queries for {len(example.turns)} "
                    "turns. Write a query a line, with a blank line between conversations."
                )
            missing += len(example.turns) - len(group)
            group += [NO_QUERY] * (len(example.turns) - len(group))
        if missing:
            log.warning(f"Predictions are missing for {missing:,} of the turns. They count as wrong.")
        return groups


class ShownSQLReader(ConversationReader):
    """Conversations without an official scorer. Their predictions are run and written as a user is shown them."""

    metrics = ("query_match", "same_rows")

    def format_submission(
        self, predictions: Sequence[Sequence[SQLPrediction | str]], examples: Sequence[Conversation]
    ) -> str:
        """A query a line."""
        return super().format_submission(list(map(as_shown, predictions)), examples)
