"""A report's pictures, drawn by matplotlib as SVG."""

import base64
import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from zoo.errors import RunError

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
