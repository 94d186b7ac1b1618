"""What all text-to-SQL models share: their own history, and taking the first candidate that runs."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from zoo.data.sql.examples import Conversation, SQLPrediction
from zoo.errors import QueryError
from zoo.models.predictor import ZooPredictor
from zoo.progress import display
from zoo.serving.chat import Answer, Chat, Context, Executed
from zoo.serving.confidence.queries import UNANSWERABLE, query_features, seems_unanswerable
from zoo.serving.confidence.screen import SURELY, Language
from zoo.sql.connections import LockedError
from zoo.sql.database import Database
from zoo.sql.execution import DEFAULT_ROWS, DEFAULT_SECONDS, DeadlineError, Result
from zoo.sql.parsing import parse_sql
from zoo.sql.soundness import check_soundness
from zoo.sql.stored_numbers import runnable_sql
from zoo.sql.stored_units import restate
from zoo.sql.tree import Query
from zoo.sql.values import match_values, with_signs, with_whole_cells

_TURNS_PER_UPDATE = 512
_TRIAL_SECONDS = 1.0


def _tree_of(candidate: SQLPrediction, database: Database) -> Query:
    if candidate.query is not None:
        return candidate.query
    if candidate.error or not candidate.sql:
        raise QueryError(candidate.error or "It proposed no text.")
    return parse_sql(candidate.sql, database.schema)


class SQLModel(ZooPredictor):
    """A model of the `sql` task. A subclass writes `propose`."""

    task = "sql"
    has_confidence = True

    @property
    def language(self) -> Language:
        """The SQL that it has learned to write. A question that seems to need more is doubtful."""
        return "wide" if any("everyday" in data.split("+") for data in self.trained_on) else "spider"

    @abstractmethod
    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """Candidate queries for each context, the best first, with values spelled as the user typed them.

        A candidate is `SQLPrediction(None, probability, sql=text)`, or has the query's tree in the place of None.
        """

    def first_executable(self, candidates: list[SQLPrediction], context: Context, whole: bool = False) -> Executed:
        """The first candidate that is sound and runs once its values are matched to cells, or else an error.

        It is only tried, unless its `whole` result is wanted. A slow query is not a wrong one, and the next candidate
        means something else, so one that runs out of time is kept.
        """
        database, said, errors = context.database, " ".join(context.utterances), []
        limits: dict[str, Any] = {
            "seconds": DEFAULT_SECONDS if whole else _TRIAL_SECONDS,
            "max_rows": DEFAULT_ROWS if whole else 0,
        }
        for candidate in candidates:
            try:
                proposed = _tree_of(candidate, database)
            except QueryError as error:
                errors.append(str(error))
                continue
            typed = with_whole_cells(with_signs(proposed, said), database, said)
            query = restate(match_values(typed, database), database, said)
            sql = runnable_sql(query, database)
            try:
                check_soundness(query, database)
                result: Result | DeadlineError = database.run(sql, **limits)
            except DeadlineError as error:
                result = error
            except LockedError:
                raise
            except QueryError as error:
                errors.append(str(error))
                continue
            answer, found = replace(candidate, query=query, sql=sql), result if isinstance(result, Result) else None
            return self.judged(answer, query_features(answer, context, self.language, found)), result
        reasons = errors[:1] + [UNANSWERABLE] * (seems_unanswerable(context, self.language) > SURELY)
        return SQLPrediction(
            None, error=" ".join(["The model found no query that runs.", *dict.fromkeys(reasons)])
        ), None

    def _reply(self, context: Context) -> Executed:
        with self.predicting():
            (candidates,) = self.propose([context])
        return self.first_executable(candidates, context, whole=True)

    def infer(self, examples: Sequence[Conversation]) -> list[list[SQLPrediction]]:
        """Answer all first turns together, then all second turns, each after the model's own earlier answers."""
        answers: list[list[SQLPrediction]] = [[] for _ in examples]
        histories = [Context(example.database, (), None) for example in examples]
        done, total = 0, sum(len(example.turns) for example in examples)
        with display.get().task("Predicting", total) as task:
            while going := [i for i, example in enumerate(examples) if len(answers[i]) < len(example.turns)]:
                for start in range(0, len(going), _TURNS_PER_UPDATE):
                    some = going[start : start + _TURNS_PER_UPDATE]
                    contexts = [histories[i].asking(examples[i].turns[len(answers[i])].utterance) for i in some]
                    for i, context, candidates in zip(some, contexts, self.propose(contexts), strict=True):
                        answers[i].append(self.first_executable(candidates, context)[0])
                        histories[i] = context.after(answers[i][-1])
                    task.update(done := done + len(some))
        return answers

    def chat(
        self, source: Any, *, table: str | None = None, dialect: str = "sqlite", encoding: str | None = None
    ) -> Chat:
        """Start a conversation.

        Args:
            source: A `Database`, or anything that `Database.open` takes.
            table: The name of the one table or sheet to ask about.
            dialect: The engine for which each answer's `sql` is spelled. Its rows always come from SQLite.
            encoding: That of the text files. By default it is detected.
        """
        database = source if isinstance(source, Database) else Database.open(source, table=table, encoding=encoding)
        return Chat(self._reply, database, dialect)

    def ask(
        self,
        source: Any,
        question: str,
        *,
        table: str | None = None,
        dialect: str = "sqlite",
        encoding: str | None = None,
    ) -> Answer:
        """Answer one question, as the first turn of a `chat`."""
        return self.chat(source, table=table, dialect=dialect, encoding=encoding).ask(question)
