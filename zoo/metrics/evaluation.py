"""Running a data set's metrics over predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from torchmetrics import Metric

from zoo.data.core.examples import check_ids
from zoo.metrics.base import Scores, Verdict, ZooMetric
from zoo.progress import track
from zoo.registry import Registry

METRICS = Registry(
    "metric",
    {
        "exact_match": "zoo.metrics.sql.plugins.ExactMatch",
        "execution": "zoo.metrics.sql.plugins.Execution",
        "query_match": "zoo.metrics.sql.plugins.QueryMatch",
        "same_rows": "zoo.metrics.sql.plugins.SameRows",
        "logical_form": "zoo.metrics.sql.wikisql.LogicalForm",
        "table_execution": "zoo.metrics.sql.wikisql.TableExecution",
        "program_accuracy": "zoo.metrics.numeric.finqa.ProgramAccuracy",
        "page_accuracy": "zoo.metrics.numeric.pages.PageAccuracy",
        "fact_recall": "zoo.metrics.numeric.finqa.FactRecall",
        "tatqa_accuracy": "zoo.metrics.numeric.tatqa.TATQAAccuracy",
        "multihiertt_accuracy": "zoo.metrics.numeric.multihiertt.MultiHierttAccuracy",
        "caption_overlap": "zoo.metrics.caption.chart2text.CaptionOverlap",
        "supported": "zoo.metrics.caption.claims.SupportedClaims",
        "cell_mentions": "zoo.metrics.caption.chart2text.CellMentions",
    },
)


@dataclass(frozen=True)
class Evaluation:
    """Scores, and the verdict on each question behind them."""

    scores: Scores
    verdicts: list[Verdict]


def evaluate(names: Sequence[str], predictions: Sequence[Any], examples: Sequence[Any]) -> Evaluation:
    """Score one prediction per example. A plugin is any torchmetrics metric with `update(predictions, examples)`."""
    check_ids(examples)
    metrics = {name: METRICS.find(name, Metric)() for name in names}
    for prediction, example in track(list(zip(predictions, examples, strict=True)), "Scoring"):
        for metric in metrics.values():
            metric.update([prediction], [example])
    scores: Scores = {}
    verdicts: dict[tuple[str, int], Verdict] = {}
    for name, metric in metrics.items():
        computed = metric.compute()
        _add(scores, computed if isinstance(computed, dict) else {name.rpartition(".")[2]: computed})
        for key, judged in metric.verdicts.items() if isinstance(metric, ZooMetric) else ():
            for place, verdict in enumerate(judged):
                verdicts.setdefault((key, place), {"id": key}).update(verdict)
    return Evaluation(in_order(scores), list(verdicts.values()))


def in_order(scores: Scores) -> Scores:
    """Percentages first, then counts, then breakdowns."""
    return dict(sorted(scores.items(), key=lambda entry: (isinstance(entry[1], dict), isinstance(entry[1], int))))


def _add(scores: Scores, more: Scores) -> None:
    for name, value in more.items():
        if isinstance(value, dict):
            _add(scores.setdefault(name, {}), value)
        else:
            scores[name] = value.item() if hasattr(value, "item") else value


def flatten(scores: Scores, prefix: str = "") -> dict[str, float]:
    """The numbers in nested scores, under keys such as `by_turn/2/execution`."""
    flat: dict[str, float] = {}
    for name, value in scores.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{name}/")
        elif value is not None:
            flat[prefix + name] = float(value)
    return flat
