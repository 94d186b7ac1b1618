"""The official metrics of Spider, SParC and CoSQL, and their variants for the names and SQL of users."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from zoo.data.sql.examples import Conversation, SQLPrediction, Turn
from zoo.data.sql.submissions import as_shown, submission_lines
from zoo.errors import DataError, QueryError
from zoo.metrics.base import Scores, Verdict, ZooMetric, percent
from zoo.metrics.sql import spider
from zoo.metrics.sql.spider.execution import compare_results
from zoo.progress import log
from zoo.sql.database import Database
from zoo.sql.lexing import SPLICED
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_spider_sql, to_sql
from zoo.sql.repeats import without_repeats
from zoo.sql.schema import Schema
from zoo.sql.tree import Comparison, Query, Value, blocks, items, map_blocks, map_comparisons, narrowed

LAST_TURN = 5
TEST_SUITE = "test_suite_accuracy"
_LEVELS = ("easy", "medium", "hard", "extra")

Predictions = Sequence[SQLPrediction | str]
"""One per turn: a model's prediction, or SQL text."""


class TurnMetric(ZooMetric):
    """A metric with a verdict on each turn."""

    def hardness(self, gold: str, schema: Schema) -> str:
        """A gold query's level. Raises QueryError if it cannot be read."""
        return spider.hardness(gold, schema)

    def lines(self, predictions: Predictions, example: Conversation) -> list[str]:
        """The SQL that is judged."""
        return submission_lines(predictions, example)

    def turns(self, predictions: Predictions, example: Conversation) -> Iterator[Verdict]:
        """What every verdict on a turn starts with."""
        if len(predictions) != len(example.turns) or not example.labelled:
            raise DataError(f"To be scored, {example.id} needs gold SQL and a prediction for each of its turns.")
        lines = self.lines(predictions, example)
        for number, (line, turn) in enumerate(zip(lines, example.turns, strict=True), 1):
            try:
                hardness = self.hardness(str(turn.sql), example.database.schema)
            except QueryError:
                hardness = None
            yield {
                "database": example.database.name,
                "turn": number,
                "utterance": turn.utterance,
                "gold": turn.sql,
                "predicted": line,
                "hardness": hardness,
            } | ({"unanswerable": True} if turn.unanswerable else {})


def _answerable(verdicts: list[list[Verdict]]) -> list[list[Verdict]]:
    """A turn that no query answers counts only for the confidence."""
    return [some for turns in verdicts if (some := [turn for turn in turns if not turn.get("unanswerable")])]


def _with_breakdowns(turns: list[Verdict], *names: str) -> Scores:
    def scores(some: list[Verdict]) -> Scores:
        return {name: percent([turn.get(name) for turn in some]) for name in names}

    def by(groups: dict[str, list[Verdict]]) -> dict[str, Any]:
        return {key: {"turns": len(some)} | scores(some) for key, some in groups.items() if some}

    numbered = {str(number): [t for t in turns if t["turn"] == number] for number in range(1, LAST_TURN)}
    return scores(turns) | {
        "turns": len(turns),
        "by_turn": by(numbered | {f"{LAST_TURN}+": [t for t in turns if t["turn"] >= LAST_TURN]}),
        "by_hardness": by({level: [t for t in turns if t["hardness"] == level] for level in _LEVELS}),
    }


class ExactMatch(TurnMetric):
    """Question match, the official exact set match of a turn, and interaction match, that of all turns."""

    def matches(self, gold: str, predicted: str, schema: Schema) -> bool:
        """Whether a prediction has the gold's clauses."""
        return spider.exact_match(gold, predicted, schema)

    def judge(self, prediction: Predictions, example: Conversation) -> list[Verdict]:
        """A turn whose gold query the official parser rejects has no hardness, and counts as wrong."""
        schema = example.database.schema
        return [
            t | {"question_match": t["hardness"] is not None and self.matches(t["gold"], t["predicted"], schema)}
            for t in self.turns(prediction, example)
        ]

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """Both scores, and question match by turn and by hardness."""
        verdicts = _answerable(verdicts)
        turns = [turn for conversation in verdicts for turn in conversation]
        if rejected := sum(turn["hardness"] is None for turn in turns):
            log.warning(f"The official parser rejects {rejected:,} of the gold queries. No prediction can match them.")
        return _with_breakdowns(turns, "question_match") | {
            "interaction_match": percent([all(turn["question_match"] for turn in judged) for judged in verdicts]),
            "interactions": len(verdicts),
        }


class Execution(TurnMetric):
    """The official execution match, and the share of predictions that run at all.

    Execution is judged on a database's own file. Where it has a test suite, that gives a score under its own name.
    """

    def compared(self, gold: str, predicted: str, database: Database) -> spider.ExecutionVerdict:
        """Whether both give the same rows."""
        return spider.execution_match(gold, predicted, database, suite=False)

    def on_test_suite(self, gold: str, predicted: str, database: Database) -> bool | None:
        """Whether they do on all of a database's variants too. None if it has none."""
        return spider.execution_match(gold, predicted, database).match if spider.variants(database) else None

    def judge(self, prediction: Predictions, example: Conversation) -> list[Verdict]:
        """A turn whose gold query fails counts as wrong. Without rows, execution has no verdict."""
        verdicts = []
        for turn in self.turns(prediction, example):
            outcome = self.compared(turn["gold"], turn["predicted"], example.database)
            match = outcome.match if example.database.has_rows else None
            verdicts.append(turn | {"execution": match, "executable": outcome.runs, "gold_runs": outcome.gold_runs})
            if (passed := self.on_test_suite(turn["gold"], turn["predicted"], example.database)) is not None:
                verdicts[-1][TEST_SUITE] = passed
        return verdicts

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """The scores, and all but the share that runs by turn and by hardness."""
        turns = [turn for conversation in _answerable(verdicts) for turn in conversation]
        if failing := sum(not turn["gold_runs"] for turn in turns):
            log.warning(f"SQLite cannot run {failing:,} of the gold queries. Those turns count as wrong in execution.")
        if 0 < (suited := sum(TEST_SUITE in turn for turn in turns)) < len(turns):
            log.warning(
                f"Only {suited:,} of the {len(turns):,} turns are over a database with a test suite, so test-suite "
                "accuracy is of those alone. Add the other databases' files before you compare it."
            )
        names = ("execution", TEST_SUITE) if suited else ("execution",)
        return _with_breakdowns(turns, *names) | {"executable": percent([turn["executable"] for turn in turns])}


def _plain(schema: Schema) -> Schema:
    tables = tuple(replace(table, name=f"table{number}") for number, table in enumerate(schema.tables))
    columns = tuple(replace(column, name=f"column{number}") for number, column in enumerate(schema.columns))
    return replace(schema, tables=tables, columns=columns)


def _respelled(sql: str, schema: Schema) -> str:
    """A query over the plain names. Its literals are 1, since they do not count and some break the official parser."""

    def blanked(old: Comparison) -> Comparison:
        if not old.operands:  # The official parser has no NULL, so it stands as one more literal.
            return Comparison(old.item, "=" if old.operator == "is null" else "!=", (Value(1),))
        if old.operator in ("in", "not in") and isinstance(old.operands[0], Value):
            return Comparison(old.item, "=" if old.operator == "in" else "!=", (Value(1),))
        operands = old.operands
        return replace(old, operands=tuple(Value(1) if isinstance(operand, Value) else operand for operand in operands))

    query = map_blocks(narrowed(_parsed(sql, schema)), lambda block: map_comparisons(block, blanked))
    return to_spider_sql(query, _plain(schema))


def _parsed(sql: str, schema: Schema) -> Query:
    return parse_sql(SPLICED.sub("''", sql), schema)


def _beyond_spider(sql: str, schema: Schema) -> set[object]:
    """What the official scorer has no clause for. Where a date is compared, its part goes with the value."""
    found: set[object] = set()
    for block in blocks(_parsed(sql, schema)):
        found |= {source.table for source in block.tables if source.outer}
        shown = (*block.group_by, *(item.column for item in block.select))
        found |= {column for column in shown if column and column.part not in (None, "days")}
        for item in (item for item in items(block) if item != item.base):
            tests = None if item.share is None else frozenset((t.item, t.operator) for ts in item.share for t in ts)
            found.add((item.aggregate, tests, item.then and item.then[0], item.terms[1:], item.percent, item.digits))
    return found


def _without_repeats(sql: str, database: Database) -> str | None:
    """A query as a model's would be run, if that takes a join out of it."""
    query = Turn("", sql).gold(database.schema)
    return to_sql(once, database.schema) if query and (once := without_repeats(query, database)) != query else None


class _Respelling(TurnMetric):
    """The official scorer would misread the names and the SQL of a user's own data."""

    def hardness(self, gold: str, schema: Schema) -> str:
        return spider.hardness(_respelled(gold, schema), _plain(schema))


class QueryMatch(_Respelling, ExactMatch):
    """Question match, once both queries are respelled with plain names."""

    def lines(self, predictions: Predictions, example: Conversation) -> list[str]:
        """A model's query as it is. In the official scorer's spelling, a list of values would no longer be one."""
        schema = example.database.schema
        own = [to_sql(p.query, schema) if isinstance(p, SQLPrediction) and p.query else p for p in predictions]
        return submission_lines(own, example)

    def matches(self, gold: str, predicted: str, schema: Schema) -> bool:
        """A prediction that no tree can hold does not match."""
        try:
            alike = _beyond_spider(gold, schema) == _beyond_spider(predicted, schema)
            return alike and spider.exact_match(_respelled(gold, schema), _respelled(predicted, schema), _plain(schema))
        except QueryError:
            return False


class SameRows(_Respelling, Execution):
    """Execution match of the queries as they are written. The official one drops DISTINCT and rewrites `value`."""

    def lines(self, predictions: Predictions, example: Conversation) -> list[str]:
        """The SQL that the user is shown."""
        return submission_lines(as_shown(predictions), example)

    def compared(self, gold: str, predicted: str, database: Database) -> spider.ExecutionVerdict:
        """Whether both give the same rows. Those that the gold's join only repeats may come once."""
        verdict = compare_results(gold, predicted, database)
        if verdict.match or not (once := _without_repeats(gold, database)):
            return verdict
        return replace(verdict, match=compare_results(once, predicted, database).match)

    def on_test_suite(self, gold: str, predicted: str, database: Database) -> bool | None:
        """The files beside a user's database are none of its variants."""
        return None
