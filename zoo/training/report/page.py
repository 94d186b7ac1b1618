"""A report: some runs gathered into sections, with pictures that matplotlib draws as SVG."""

import base64
import csv
import io
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from zoo.artifacts.hub import cached_repository
from zoo.errors import ConfigError, RunError
from zoo.metrics.base import Verdict
from zoo.metrics.confidence import is_right
from zoo.training.results import Scored, published_scores, read_result, scored_parts

Curve = list[tuple[int, float]]
SIZE = (3.7, 2.5)
COLOURS = ("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#7f7f7f", "#bcbd22", "#17becf")


def read_curves(run: Path) -> dict[str, Curve]:
    """The loss terms, the scores on dev and the throughput in a run's `metrics.csv`, by stage and name."""
    curves: dict[str, Curve] = defaultdict(list)
    path = run / "metrics.csv"
    try:
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines() if path.exists() else ()):
            if row["name"].startswith(("loss/", "val/", "examples_per_second")) and "/by_" not in row["name"]:
                curves[f"{row['stage']}: {row['name']}"].append((int(row["step"]), float(row["value"])))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise RunError(f"{path} is damaged. Copy the run again.") from error
    return {name: curve for name, curve in curves.items() if len({value for _, value in curve}) > 1}  # Not the counts.


def curve_pictures(runs: Mapping[str, Mapping[str, Curve]]) -> Iterator[tuple[str, str]]:
    """A title and a picture for each curve that any of the runs has. The runs are given by their colour."""
    for name in dict.fromkeys(name for curves in runs.values() for name in curves):
        figure, axes = _figure()
        for colour, curves in runs.items():
            if name in curves:
                axes.plot(*zip(*curves[name], strict=True), color=colour, linewidth=1.2)
        axes.set_xlabel("step")
        yield name, _address(figure)


def bar_picture(runs: Mapping[str, Mapping[str, float]]) -> str:
    """Each run's percentage in each group, side by side. The runs are given by their colour."""
    figure, axes = _figure()
    groups, width = list(dict.fromkeys(group for scores in runs.values() for group in scores)), 0.8 / len(runs)
    for place, (colour, scores) in enumerate(runs.items()):
        middles = [groups.index(group) - 0.4 + (place + 0.5) * width for group in scores]
        bars = axes.bar(middles, list(scores.values()), width, color=colour)
        if len(runs) * len(groups) <= 12:
            axes.bar_label(bars, fmt="%.0f", fontsize=8)
    axes.set_xticks(range(len(groups)), groups, parse_math=False)
    axes.set_ylim(0, 108)
    return _address(figure)


def _figure() -> tuple[Figure, Axes]:
    figure = Figure(figsize=SIZE)
    axes = figure.add_axes((0.14, 0.19, 0.83, 0.77))
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    return figure, axes


def _address(figure: Figure) -> str:
    """As the source of an `img`, where an SVG can run no script."""
    figure.savefig(drawn := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawn.getvalue()).decode()}"


_ASKED = ("utterance", "question", "title")
_ABOUT = ("database", "turn", "hardness", "gold_value", "value", "error", "confidence")


@dataclass(frozen=True)
class Entry:
    """A run, as the report names and colours it."""

    name: str
    colour: str
    result: dict[str, Any]


def render(paths: Sequence[Path]) -> str:
    """The whole page. Runs on the same data and split share a section."""
    paths = list(dict.fromkeys(path.resolve() for path in paths))
    if len(paths) > len(COLOURS):
        raise ConfigError(f"A report tells at most {len(COLOURS)} runs apart. Give fewer, or compare with `zoo study`.")
    shared = os.path.commonpath([path.parent for path in paths])
    entries = {
        path: Entry(_name(path, shared), colour, read_result(path))
        for path, colour in zip(paths, COLOURS, strict=False)
    }
    parts: dict[tuple[str, str], list[tuple[Entry, Scored]]] = defaultdict(list)
    for path, entry in entries.items():
        for part in scored_parts(path):
            parts[part.data, part.split].append((entry, part))
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    return templates.get_template("page.html").render(
        entries=entries.values(),
        sections=[_section(*key, runs) for key, runs in parts.items()],
        curves=curve_pictures({entry.colour: read_curves(path) for path, entry in entries.items()}),
    )


def _name(path: Path, shared: str) -> str:
    repository = cached_repository(path)
    return f"{repository}@{path.name[:7]}" if repository else path.relative_to(shared).as_posix()


def _section(data: str, split: str, runs: list[tuple[Entry, Scored]]) -> dict[str, Any]:
    rows = [_rows(part) for _, part in runs]
    return {
        "title": f"{data} {split}",
        "names": list(dict.fromkeys(name for _, part in runs for name in part.percentages)),
        "runs": runs,
        "published": published_scores(data, split),
        "breakdowns": list(_breakdowns(runs)),
        "predictions": [list(keyed.values()) for keyed in rows],
        "disagreements": _disagreements(*rows) if len(rows) == 2 and all(rows) else None,
    }


def _rows(part: Scored) -> dict[Any, list[Any]]:
    """Each question's row, by its example's id and its place in that example."""
    examples = groupby(part.verdicts(), itemgetter("id"))
    return {(key, n): _row(turn, part.percentages) for key, turns in examples for n, turn in enumerate(turns)}


def _disagreements(ours: dict[Any, list[Any]], theirs: dict[Any, list[Any]]) -> list[tuple[list[Any], list[Any]]]:
    """The rows of the questions that just one of two runs has right, first those that the first run has."""
    pairs = ((row, theirs[key]) for key, row in ours.items() if key in theirs and row[1:3] == theirs[key][1:3])
    return sorted((pair for pair in pairs if pair[0][0] != pair[1][0]), key=lambda pair: pair[0][0])


def _breakdowns(runs: list[tuple[Entry, Scored]]) -> Iterator[tuple[str, str]]:
    """The headline score in each group, such as each turn."""
    first = runs[0][1]
    for score in first.percentages[:1]:
        for kind in (key for key, groups in first.scores.items() if isinstance(groups, dict)):
            groups = {entry.colour: part.scores.get(kind, {}).items() for entry, part in runs}
            bars = {
                colour: {k: scores[score] for k, scores in by_group if scores.get(score) is not None}
                for colour, by_group in groups.items()
            }
            yield f"{score} {kind}".replace("_", " "), bar_picture(bars)


def _row(verdict: Verdict, scores: list[str]) -> list[Any]:
    """Whether it is wrong, what was asked, the gold answer, the predicted one, and a note.

    A caption counts as wrong if its cells are not those of the reference.
    """
    judged = {name: verdict[name] for name in scores if isinstance(verdict.get(name), bool)}
    if "gold_cells" in verdict:
        wrong = set(verdict["gold_cells"]) != set(verdict["predicted_cells"])
    else:
        wrong = not next(iter(judged.values()), is_right(verdict))
    notes = [f"{key} {verdict[key]}" for key in _ABOUT if verdict.get(key) is not None]
    notes += [f"{name} {'yes' if right else 'no'}" for name, right in judged.items()]
    asked = next((verdict[key] for key in _ASKED if key in verdict), verdict["id"])
    return [wrong, asked, verdict.get("gold"), verdict.get("predicted"), " · ".join(notes)]
