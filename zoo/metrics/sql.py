"""The official metrics of Spider, SParC and CoSQL, as plugins."""

from collections.abc import Iterator, Sequence
from typing import Any

from zoo.data.examples import Conversation, SQLPrediction
from zoo.data.submissions import submission_lines
from zoo.errors import DataError, QueryError
from zoo.metrics import spider
from zoo.metrics.base import Scores, Verdict, ZooMetric, percent
from zoo.progress import log
from zoo.sql.database import Database
from zoo.sql.schema import Schema

LAST_TURN = 5
_LEVELS = ("easy", "medium", "hard", "extra")

Predictions = Sequence[SQLPrediction | str]
"""One per turn: a model's prediction, or SQL text."""


class TurnMetric(ZooMetric):
    """A metric with a verdict on each turn."""

    def hardness(self, gold: str, schema: Schema) -> str:
        """A gold query's level. Raises QueryError if it cannot be read."""
        return spider.hardness(gold, schema)

    def turns(self, predictions: Predictions, example: Conversation) -> Iterator[Verdict]:
        """What every verdict on a turn starts with."""
        if len(predictions) != len(example.turns) or not example.labelled:
            raise DataError(f"To be scored, {example.id} needs gold SQL and a prediction for each of its turns.")
        lines = submission_lines(predictions, example)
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
            }


def _with_breakdowns(name: str, turns: list[Verdict]) -> Scores:
    def by(groups: dict[str, list[Verdict]]) -> dict[str, Any]:
        return {
            key: {"turns": len(some), name: percent([t[name] for t in some])} for key, some in groups.items() if some
        }

    numbered = {str(number): [t for t in turns if t["turn"] == number] for number in range(1, LAST_TURN)}
    return {
        name: percent([turn[name] for turn in turns]),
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
        turns = [turn for conversation in verdicts for turn in conversation]
        if rejected := sum(turn["hardness"] is None for turn in turns):
            log.warning(f"The official parser rejects {rejected:,} of the gold queries. No prediction can match them.")
        return _with_breakdowns("question_match", turns) | {
            "interaction_match": percent([all(turn["question_match"] for turn in each) for each in verdicts]),
            "interactions": len(verdicts),
        }


class Execution(TurnMetric):
    """The official execution match, and the share of predictions that run at all."""

    def compared(self, gold: str, predicted: str, database: Database) -> spider.ExecutionVerdict:
        """Whether both give the same rows."""
        return spider.execution_match(gold, predicted, database)

    def judge(self, prediction: Predictions, example: Conversation) -> list[Verdict]:
        """A turn whose gold query fails counts as wrong. Without rows, execution has no verdict."""
        verdicts = []
        for turn in self.turns(prediction, example):
            outcome = self.compared(turn["gold"], turn["predicted"], example.database)
            match = outcome.match if example.database.has_rows else None
            verdicts.append(turn | {"execution": match, "executable": outcome.runs, "gold_runs": outcome.gold_runs})
        return verdicts

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """Both scores, and execution by turn and by hardness."""
        turns = [turn for conversation in verdicts for turn in conversation]
        if failing := sum(not turn["gold_runs"] for turn in turns):
            log.warning(f"SQLite cannot run {failing:,} of the gold queries. Those turns count as wrong in execution.")
        return _with_breakdowns("execution", turns) | {"executable": percent([turn["executable"] for turn in turns])}
