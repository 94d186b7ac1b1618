"""A study's one table: each cell's mean and spread over its seeds, and how it stands to the baseline."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from zoo.errors import ConfigError
from zoo.metrics.bootstrap import COVERAGE, paired_interval, tally
from zoo.training.results import Scored
from zoo.training.studies.plan import Study

_OF_EACH_RUN = ("command", "commit", "hardware", "precision")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "±": r"$\pm$"}
)
"""After a row's end, LaTeX would take a bracket or a star as an argument."""


def compare(study: Study, runs: Mapping[str, Sequence[Scored]]) -> dict[str, Any]:
    """What a study's `result.json` holds. A cell is compared with its own baseline if that has run, else the first."""
    usual, (first, *_) = next(iter(runs.items()))
    names = study.scores or first.percentages[:1]
    known = [name for name, score in first.scores.items() if not isinstance(score, dict)]
    if unknown := [name for name in names if name not in known]:
        raise ConfigError(f"The runs have no score {unknown[0]!r}. Choose from: {', '.join(known)}.")
    tallies = {cell: [tally(run.verdicts(), names[0]) for run in scored] for cell, scored in runs.items()}
    cells: dict[str, dict[str, Any]] = {}
    for cell, scored in runs.items():
        cells[cell] = {
            "scores": {name: _summary([run.scores.get(name) for run in scored]) for name in names},
            "minutes": fmean(run.result["minutes"] for run in scored),
            "runs": [{key: run.result[key] for key in _OF_EACH_RUN} for run in scored],
        }
    for cell in runs:
        named = study.baselines.get(cell, usual)
        if (baseline := named if named in runs else usual) != cell:
            found = paired_interval(tallies[cell], tallies[baseline])
            ours, theirs = (cells[side]["scores"][names[0]]["mean"] for side in (cell, baseline))
            cells[cell] |= {
                "difference": ours - theirs,
                "interval": [found.low, found.high],
                "detectable": found.detectable,
                "verdict": "better" if found.low > 0 else "worse" if found.high < 0 else "undecided",
            } | ({} if baseline == usual else {"baseline": baseline})
    facts = {
        "study": study.name,
        "preset": study.preset,
        "seeds": study.seeds,
        "data": first.data,
        "split": first.split,
    }
    return facts | {"cells": cells}


def _summary(scores: list[Any]) -> dict[str, Any]:
    """A score may be null, as cell precision is where no caption mentions a cell."""
    if None in scores:
        return {"mean": None, "spread": None, "by_seed": scores}
    return {"mean": fmean(scores), "spread": stdev(scores) if len(scores) > 1 else None, "by_seed": scores}


def _shown(summary: Mapping[str, Any]) -> str:
    parts = [f"{summary[key]:.1f}" for key in ("mean", "spread") if summary[key] is not None]
    return " ± ".join(parts) or "not available"


def _contents(result: Mapping[str, Any]) -> tuple[list[list[str]], str]:
    """The rows, of which the first is the header, and a line that says how to read them."""
    names = [name.replace("_", " ") for name in next(iter(result["cells"].values()))["scores"]]
    rows = [["Cell", *map(str.capitalize, names), "Minutes", "Difference", f"{COVERAGE}% interval", "Verdict"]]
    for cell, summary in result["cells"].items():
        standing = ["", "", "baseline"]
        if "interval" in summary:
            low, high = summary["interval"]
            against = f", against {summary['baseline']}" if "baseline" in summary else ""
            standing = [f"{summary['difference']:+.1f}", f"{low:+.1f} to {high:+.1f}", summary["verdict"] + against]
        rows.append([cell, *map(_shown, summary["scores"].values()), f"{summary['minutes']:.1f}", *standing])
    seeds = result["seeds"]
    over = f"mean ± standard deviation of {len(seeds)} seeds" if len(seeds) > 1 else f"seed {seeds[0]}"
    errors = "Student's t over the seeds and " if len(seeds) > 1 else ""
    how = f"The difference is in {names[0]}, with {errors}a paired bootstrap over the examples."
    return rows, f"Preset {result['preset']}, {result['split']} split, {over}. {how}"


def markdown_rows(rows: Sequence[Sequence[str]]) -> str:
    """A line of a Markdown table for each row. Nothing is escaped."""
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def as_markdown(result: Mapping[str, Any]) -> str:
    """The table, with a line that says how to read it."""
    (header, *rows), note = _contents(result)
    rule = ["---", *["--:"] * (len(header) - 2), "---"]
    return f"{markdown_rows([header, rule, *rows])}\n{note}\n"


def as_latex(result: Mapping[str, Any]) -> str:
    """The same as a `table` with a caption. It needs no package."""
    (header, *rows), note = _contents(result)

    def line(row: Sequence[str]) -> str:
        name, *figures = map(_escaped, row)
        return " & ".join([name, *(re.sub(r"(?<!\S)-(?=\d)", "$-$", figure) for figure in figures)]) + r" \\"

    caption = _escaped(f"{result['study']}, on {result['data']}. {note}")
    lines = [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{l{'r' * (len(header) - 2)}l}}"]
    lines += [r"\hline", line(header), r"\hline", *map(line, rows), r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", rf"\caption{{{caption}}}", r"\end{table}", ""])


def _escaped(text: str) -> str:
    """Text that LaTeX prints as it is. Two hyphens would become a dash, and an empty line would end a caption."""
    return re.sub("-(?=-)", "-{}", " ".join(text.split()).translate(_LATEX))


def is_table(text: str) -> bool:
    """Whether a text has the form that `as_markdown` gives, and nothing more."""
    return bool(re.fullmatch(r"\| Cell \|.*\n(\|.*\n)+\nPreset .* bootstrap over the examples\.\n", text))
