"""What all text-to-SQL models share: their own history, matching values to cells, and the chat."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from zoo.data.examples import Conversation, SQLPrediction
from zoo.data.questions import check_question
from zoo.errors import QueryError
from zoo.models.base import ZooPredictor
from zoo.progress import display
from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.execution import DeadlineError
from zoo.sql.printing import to_sql
from zoo.sql.tree import Query
from zoo.sql.values import match_values

_TURNS_PER_UPDATE = 512
_TRIAL_SECONDS = 1.0


@dataclass(frozen=True)
class Context:
    """All that a model knows at one turn: the utterances so far, oldest first, and its own last query."""

    database: Database
    utterances: tuple[str, ...]
    previous: Query | None


@dataclass(frozen=True)
class Answer:
    """The reply to a question: SQL and its rows, or an error.

    `confidence` is the probability that the model gave the query, uncalibrated. `matched` maps what was typed to the
    cell that it was taken for. `pruned` says that the schema was too long for the model to see all of it.
    `borrowed` has the stored questions whose pattern SQAR took, the nearest first.
    """

    sql: str | None = None
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    truncated: bool = False
    confidence: float = 0.0
    error: str | None = None
    matched: dict[str, str] = field(default_factory=dict)
    pruned: bool = False
    borrowed: list[str] = field(default_factory=list)


class SQLModel(ZooPredictor):
    """A model of the `sql` task. A subclass writes `propose`."""

    task = "sql"

    @abstractmethod
    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """Candidate queries for each context, the best first, with values spelled as the user typed them."""

    def answer(self, contexts: Sequence[Context]) -> list[SQLPrediction]:
        """For each context, the first candidate that runs once its values are matched to cells."""
        with self.predicting():
            proposed = self.propose(contexts)
        return [first_that_runs(each, context.database) for each, context in zip(proposed, contexts, strict=True)]

    def infer(self, examples: Sequence[Conversation]) -> list[list[SQLPrediction]]:
        """Answer all first turns together, then all second turns, each after the model's own earlier answers."""
        answers: list[list[SQLPrediction]] = [[] for _ in examples]
        done, total = 0, sum(len(example.turns) for example in examples)
        with display.get().task("Predicting", total) as task:
            while going := [i for i, example in enumerate(examples) if len(answers[i]) < len(example.turns)]:
                for start in range(0, len(going), _TURNS_PER_UPDATE):
                    some = going[start : start + _TURNS_PER_UPDATE]
                    for i, answer in zip(
                        some, self.answer([_context(examples[i], answers[i]) for i in some]), strict=True
                    ):
                        answers[i].append(answer)
                    task.update(done := done + len(some))
        return answers

    def chat(self, database: str | Path | Database) -> "Chat":
        """Start a conversation with a SQLite or CSV file."""
        return Chat(self, database if isinstance(database, Database) else Database.open(database))

    def ask(self, database: str | Path | Database, question: str) -> Answer:
        """Answer one question about a SQLite or CSV file."""
        return self.chat(database).ask(question)


def _context(example: Conversation, answers: list[SQLPrediction]) -> Context:
    utterances = tuple(turn.utterance for turn in example.turns[: len(answers) + 1])
    return Context(example.database, utterances, next((a.query for a in reversed(answers) if a.query), None))


def first_that_runs(candidates: list[SQLPrediction], database: Database) -> SQLPrediction:
    """The first candidate that runs once its values are matched to cells, or else an error."""
    errors = []
    for candidate in candidates:
        if candidate.query is None:
            errors.append(str(candidate.error))
            continue
        query = match_values(candidate.query, database)
        sql = to_sql(query, database.schema)
        try:
            with suppress(
                DeadlineError
            ):  # A slow query is not a wrong one, and the next candidate means something else.
                database.run(sql, seconds=_TRIAL_SECONDS, max_rows=0)
            return replace(candidate, query=query, sql=sql)
        except QueryError as error:
            errors.append(str(error))
    return SQLPrediction(None, error=" ".join(["The model found no query that runs.", *errors[:1]]))


class Chat:
    """A conversation with one database. Each question may refer to the ones before it."""

    def __init__(self, model: SQLModel, database: Database) -> None:
        self._model = model
        self._history = Context(database, (), None)

    def ask(self, question: str) -> Answer:
        """Answer the next question. One that fails leaves the history as it was."""
        check_question(question, "database")
        database, utterances = self._history.database, (*self._history.utterances, question)
        (prediction,) = self._model.answer([Context(database, utterances, self._history.previous)])
        if prediction.query is None or (sql := prediction.sql) is None:
            return Answer(error=prediction.error)
        try:
            result = database.run(sql)
        except QueryError as error:
            return Answer(sql, confidence=prediction.confidence, error=str(error))
        self._history = Context(database, utterances, prediction.query)
        matched = {value.typed: str(value.value) for value in tree.values(prediction.query) if value.typed}
        how: dict[str, Any] = {"matched": matched, "pruned": prediction.pruned, "borrowed": list(prediction.borrowed)}
        return Answer(sql, result.columns, result.rows, result.truncated, prediction.confidence, **how)
