"""Writes the README's leaderboard, its plot and each baseline's own score from `experiments/results/board-*`.

`python -m experiments.leaderboard [FOLDER]` first records the finished runs of the study `sparc-leaderboard` in FOLDER.
"""

import argparse
import lzma
import re
import shutil
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from zoo.artifacts.export import RESULT
from zoo.models.base import ZooModule
from zoo.models.registry import MODELS
from zoo.training.results import read_result
from zoo.training.studies.table import markdown_rows

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "experiments" / "results"
PLOT = ROOT / "docs" / "leaderboard.png"
TABLE = re.compile(r"^\| Model \| Question match .*?\n(?=\n)", re.DOTALL | re.MULTILINE)
OWN_SCORE = re.compile(r"^\*\*Ours, on SParC dev:\*\* .*?\n(?=\n)", re.DOTALL | re.MULTILINE)
OWN_SCORE_TEXT = """\
**Ours, on SParC dev:** question match {question_match:.1f} and interaction match {interaction_match:.1f}.
That is one run of `small`, from [the leaderboard](../../../../README.md#leaderboard).
"""
SCORES = ("question_match", "interaction_match", "execution", "executable")

FURTHER_DATA = {
    "star": "Synthetic conversations",
    **dict.fromkeys(("editsql", "igsql", "istsql", "r2sql", "hiesql"), "None"),
    "grappa": "Synthetic questions",
    "score": "Synthetic conversations",
    "delta": "SParC's goal questions, synthetic rewrites",
    "gazp": "Synthetic turns over **the dev databases**",
    **dict.fromkeys(("picard", "t5", "plain"), "None"),
}
"""For each of the study's cells, what it trains on beside SParC's turns."""
_PUBLISHED_BY = {"t5": ("picard", 0), "picard": ("picard", 1)}
"""The model that declares a cell's published score, and its place there. By default they are the cell's own first."""


def record(study: Path) -> None:
    """Copy each finished run's result, settings and predictions."""
    for cell in FURTHER_DATA:
        if not (run := study / f"{cell}-seed0").joinpath(RESULT).exists():
            continue
        result = read_result(run)
        if (result["data"], result["split"], result["preset"]) != ("sparc", "dev", "small"):
            raise SystemExit(f"{run} is no run of the small preset on SParC dev, so it is not recorded.")
        (folder := RESULTS / f"board-{cell}").mkdir(exist_ok=True)
        for name in (RESULT, "config.yaml"):
            shutil.copy(run / name, folder)
        (folder / "predictions.xz").write_bytes(lzma.compress((run / "predictions" / "sparc-dev.txt").read_bytes()))


def recorded() -> dict[str, dict[str, Any]]:
    """The results by cell, the best first."""
    folders = {cell: RESULTS / f"board-{cell}" for cell in FURTHER_DATA}
    results = ((cell, read_result(folder)) for cell, folder in folders.items() if folder.exists())
    return dict(sorted(results, key=lambda pair: -pair[1]["scores"]["question_match"]))


def _minutes(result: dict[str, Any]) -> float:
    return sum(result["stage_minutes"].values())


def _published(cell: str) -> str:
    """Question match on dev, or else on test."""
    model, place = _PUBLISHED_BY.get(cell, (cell, 0))
    published = MODELS.find(model, ZooModule).published if model in MODELS.paths else {}
    for split, note in (("dev", ""), ("test", " (test)")):
        if systems := list(published.get(f"sparc/{split}", {}).items()):
            system, scores = systems[place]
            return f"{scores['question_match']:.1f}{note}{'†' * ('second-hand' in system)}"
    return ""


def _page(cell: str) -> Path:
    (page,) = ROOT.glob(f"zoo/models/**/{'grammar_parser' if cell == 'plain' else cell}/README.md")
    return page


def _link(cell: str) -> str:
    path = _page(cell).relative_to(ROOT).as_posix()
    return f"[plain parser]({path}#the-plain-parser)" if cell == "plain" else f"[`{cell}`]({path})"


def table() -> str:
    """A row for each cell. One without a recorded run comes last."""
    rows = [
        [
            *("Model", "Question match", "Interaction match", "Execution", "Queries that run", "Minutes"),
            *("Million parameters", "Data beyond SParC's turns", "Published"),
        ],
        ["---", *["--:"] * 6, "---", "--:"],
    ]
    results = recorded()
    for cell in {**results, **FURTHER_DATA}:
        figures = ["not run", *[""] * 5]
        if result := results.get(cell):
            figures = [f"{result['scores'][name]:.1f}" for name in SCORES]
            figures[0] = f"[{figures[0]}](experiments/results/board-{cell}/{RESULT})"
            figures += [f"{_minutes(result):.0f}", f"{result['parameters'] / 1e6:.0f}"]
        rows.append([_link(cell), *figures, FURTHER_DATA[cell], _published(cell)])
    return markdown_rows(rows)


def pages() -> dict[Path, str]:
    """The README with its table, and each model's page that states its own score, as they should be."""
    readme = ROOT / "README.md"
    texts = {readme: TABLE.sub(lambda _: table(), readme.read_text(encoding="utf-8"))}
    for cell, result in recorded().items():
        page = _page(cell)
        texts[page] = OWN_SCORE.sub(OWN_SCORE_TEXT.format(**result["scores"]), page.read_text(encoding="utf-8"))
    return texts


def plot() -> Figure:
    """Question match against minutes. A name goes to the left of its point where another has the right."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    points = {cell: (_minutes(result), result["scores"]["question_match"]) for cell, result in recorded().items()}
    minutes, scores = zip(*points.values(), strict=True)
    axes.scatter(minutes, scores, zorder=3)
    named: list[tuple[float, float]] = []
    for cell, (x, y) in points.items():
        crowded = any(abs(x - other_x) < 1 and other_y - y < 1 for other_x, other_y in named)
        side, shift = ("right", -6) if crowded else ("left", 6)
        axes.annotate(cell, (x, y), (shift, 0), textcoords="offset points", ha=side, va="center")
        named.append((x, y))
    axes.margins(0.12, 0.08)
    axes.set(xlabel="Minutes of training on one core, all stages", ylabel="Question match on SParC dev")
    axes.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="the study's --out")
    if folder := parser.parse_args().folder:
        record(folder)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
    plot().savefig(PLOT, dpi=110)
