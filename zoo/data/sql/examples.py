"""The examples and predictions of the `sql` task, and the pairs of the `paraphrase` task."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from zoo.data.core.examples import ConfidenceFeatures
from zoo.errors import QueryError
from zoo.sql.database import Database
from zoo.sql.parsing import parse_sql
from zoo.sql.schema import Schema
from zoo.sql.tree import Query

NO_QUERY = "NO QUERY"
"""The label of a turn that no query answers, and a submission's line for a turn without an answer."""


@dataclass(frozen=True)
class Turn:
    """What the user said, and optionally the gold SQL that answers it.

    A reader that has the SQL's tree gives it as `query`. That spares parsing, and keeps the spelling of its numbers.
    """

    utterance: str
    sql: str | None = None
    query: Query | None = field(default=None, repr=False, compare=False)

    @property
    def unanswerable(self) -> bool:
        """Whether it is labelled as a question that a model should decline."""
        return self.sql == NO_QUERY

    def gold(self, schema: Schema) -> Query | None:
        """The tree of the gold SQL, unless there is none or no tree can hold it."""
        try:
            return self.query or (parse_sql(self.sql, schema) if self.sql else None)
        except QueryError:
            return None


@dataclass(frozen=True)
class Conversation:
    """An example of the `sql` task. A single question is a conversation of one turn."""

    id: str
    database: Database
    turns: tuple[Turn, ...]

    @property
    def labelled(self) -> bool:
        """Whether every turn has its SQL."""
        return all(turn.sql is not None for turn in self.turns)

    def without_labels(self) -> Self:
        """The utterances alone."""
        return replace(self, turns=tuple(Turn(turn.utterance) for turn in self.turns))

    def fingerprint(self) -> str:
        """Text that changes with the turns, the schema or the database file."""
        return f"{self.database.fingerprint}{self.turns!r}"


@dataclass(frozen=True)
class SQLPrediction:
    """A model's answer to one turn: a query that runs, or else an error.

    `sql` is the query's text. `confidence` is the chance that it is right, and `doubt` the reason not to trust it, if
    there is one. `pruned` says that the model saw only part of the schema. `borrowed` has the stored questions whose
    pattern it took, the nearest first. The classes of `query`, which is the tree, and of `grounds` are not public.

    `SQLPrediction(None, sql="...")` is anyone's answer as text, and is scored as that text is.
    """

    query: Query | None
    confidence: float = 0.0
    error: str | None = None
    pruned: bool = False
    sql: str | None = None
    borrowed: tuple[str, ...] = ()
    doubt: str | None = None
    grounds: ConfidenceFeatures = field(default=ConfidenceFeatures(), repr=False)


def text_or_tree(prediction: SQLPrediction | str) -> SQLPrediction | str:
    """The text of a prediction that has nothing else to be scored on. Any other stays as it is."""
    if isinstance(prediction, str) or prediction.query or prediction.error or not prediction.sql:
        return prediction
    return prediction.sql


@dataclass(frozen=True)
class Paraphrase:
    """An example of the `paraphrase` task, on which SQAR's first stage trains: two wordings of one question."""

    id: str
    first: str
    second: str
    labelled: ClassVar[bool] = True

    def without_labels(self) -> Self:
        """Nothing is predicted of a pair, so nothing is hidden."""
        return self

    def fingerprint(self) -> str:
        """Text that changes with either question."""
        return repr((self.first, self.second))
