"""A conversation with a database."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from zoo.data.core.examples import check_question
from zoo.data.sql.examples import SQLPrediction
from zoo.errors import QueryError
from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.dialects import dialect_name, translate
from zoo.sql.execution import DeadlineError, Result
from zoo.sql.explaining import explain
from zoo.sql.printing import to_sql
from zoo.sql.tree import Query
from zoo.sql.values import suggestions

UTTERANCES_KEPT = 50

Executed = tuple[SQLPrediction, Result | DeadlineError | None]
"""A model's answer, and what came of running it."""


@dataclass(frozen=True)
class Context:
    """All that a model knows at one turn: the utterances so far, oldest first, and its own last query.

    `chance` is the probability that it gave that query.
    """

    database: Database
    utterances: tuple[str, ...]
    previous: Query | None
    chance: float = 1.0

    @property
    def previous_sql(self) -> str | None:
        """The last query as text."""
        return None if self.previous is None else to_sql(self.previous, self.database.schema)

    def after(self, prediction: SQLPrediction) -> "Context":
        """The same, once a query is the last one."""
        if prediction.query is None:
            return self
        return replace(self, previous=prediction.query, chance=prediction.grounds.probability)

    def asking(self, question: str) -> "Context":
        """The same with one more utterance."""
        return replace(self, utterances=(*self.utterances[-UTTERANCES_KEPT:], question))


@dataclass(frozen=True)
class Answer:
    """The reply to a question: SQL and its rows, or an error.

    `confidence` is the chance that the rows are right, and `doubt` the reason not to trust them, if there is one.
    `matched` maps what was typed to the cell that it was taken for. `pruned` says that the model saw only part of the
    schema. `borrowed` has the stored questions whose pattern SQAR took, the nearest first. `suggestions` are
    the cells that resemble a typed text which no cell holds. They are not in the query. `explanation` says in one plain
    sentence what the query does.
    """

    sql: str | None = None
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    truncated: bool = False
    confidence: float = 0.0
    doubt: str | None = None
    error: str | None = None
    matched: dict[str, str] = field(default_factory=dict)
    pruned: bool = False
    borrowed: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    explanation: str | None = None


class Chat:
    """Each question may refer to the ones before it. Threads may share a model and a database, but not a chat."""

    def __init__(self, reply: Callable[[Context], Executed], database: Database, dialect: str) -> None:
        self._reply = reply
        self._dialect = dialect_name(dialect)
        self._start = Context(database, (), None)
        self._history: deque[Context] = deque(maxlen=UTTERANCES_KEPT)

    def ask(self, question: str) -> Answer:
        """Answer the next question. One that fails leaves the history as it was."""
        check_question(question, "database")
        context = (self._history[-1] if self._history else self._start).asking(question)
        try:
            prediction, result = self._reply(context)
            if prediction.query is None or prediction.sql is None:
                return Answer(error=prediction.error)
            sql = translate(prediction.sql, context.database.schema, self._dialect)
            similar = suggestions(prediction.query, context.database)
            explanation = explain(prediction.query, context.database)
        except QueryError as error:
            return Answer(error=str(error))
        answer = Answer(
            sql,
            confidence=prediction.confidence,
            doubt=prediction.doubt,
            matched=_matched(prediction.query),
            pruned=prediction.pruned,
            borrowed=list(prediction.borrowed),
            suggestions=similar,
            explanation=explanation,
        )
        if not isinstance(result, Result):
            return replace(answer, error=str(result))
        self._history.append(context.after(prediction))
        return replace(answer, columns=result.columns, rows=result.rows, truncated=result.truncated)

    def undo(self) -> None:
        """Forget the last answered question, so that the next does not build on it."""
        if self._history:
            self._history.pop()

    def reset(self) -> None:
        """Start over."""
        self._history.clear()


def _matched(query: Query) -> dict[str, str]:
    """A period, such as a year, is matched to its two ends."""
    meant: dict[str, dict[str, None]] = {}
    for value in tree.values(query):
        if value.typed:
            meant.setdefault(value.typed, {})[str(value.value)] = None
    return {typed: " to ".join(cells) for typed, cells in meant.items()}
