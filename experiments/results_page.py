"""Writes `docs/results.md` from the results in `experiments/results/`. Run `python -m experiments.results_page`."""

import inspect
import json
from collections import defaultdict
from pathlib import Path

from zoo.artifacts.export import RESULT
from zoo.metrics.base import Scores
from zoo.models.base import ZooModule
from zoo.models.registry import MODELS
from zoo.training.results import Scored, published_scores, scored_parts
from zoo.training.studies.table import as_markdown, markdown_rows
from zoo.training.tracking.dashboard import BOARDS

ROOT = Path(__file__).parents[1]
INTRODUCTION = """\
# Results

The benchmark runs and studies, beside published scores. Each model's page has the method and further measurements. The
data is [a mirrored copy](data.md#the-copy-behind-our-figures). Minutes include preparing and scoring, and compare only
on the same hardware. Studies had two cores, except [the leaderboard](leaderboard.md), `chen2019-gates`, `best-star` and
those named `claims-` or `additions-`, which had one. Runs on one core shared the machine with other work. `best-star`,
the `additions-` studies, and STAR's and SQAR's `claims-` studies, had MKL's AVX-512 kernels forced on.
`python -m experiments.results_page` writes this page.
"""
_BEST = (
    "Our STAR has MiniLM-L12 as its encoder, and trains on SParC, CoSQL, Spider, Spider-Syn and `everyday` together."
)
_WRITTEN = "The questions are model-written and model-labelled. Those without a query are not scored."
DIFFERENCES = {
    "sparc": "Our networks are MiniLM, T5-small or SmolLM2-135M. `star-best-sparc` also trains on CoSQL, Spider, "
    "Spider-Syn and `everyday`. `t5-sparc`, `lm-sparc` and the other `star-` rows also train on SParC's goal "
    "questions, which are a third more data, and `star-sparc-mixture` adds CoSQL and Spider to those. "
    "`star-sparc`'s flags are `small`'s own settings, without validation. The other `star-sparc-` rows use AdamW: to "
    "repeat one, put `--model.muon false --model.lr 8e-4 --stages.finetune.trainer.max_steps 3000` before its flags, "
    "and for `star-sparc-no-marks` also `--model.marks false --model.type_words true`. "
    "[The leaderboard](leaderboard.md) gives the data of the `board-` rows. To repeat `board-t5` or `board-picard`, "
    "add `--data.goals false` to the command.",
    **dict.fromkeys(("cosql", "spider", "spider-syn"), _BEST),
    "spider-dk": f"{_BEST} It is scored by `zoo evaluate RUN --data spider-dk`.",
    "everyday": _WRITTEN,
    "everyday-tables": f"{_WRITTEN} `sqar-best-six-layers` is `best` with `small`'s encoder, rates and optimiser, "
    "and 104 fewer training questions.",
    "wikisql": "Our rows read the table's cells, except those named `headers`. Only those compare with SQLova, "
    "and of them only `sqar-wikisql-headers` trains on as many examples. SQAR's encoder is MiniLM.",
    "wikisql-1000": "A fixed random part of WikiSQL's test split. [`lm`'s page](../zoo/models/lm/README.md#results) "
    "has SQAR and T5 on the same questions.",
    "tatqa": "It also trains on FinQA and `everyday`. Our copy of the training split is rebuilt.",
    "everyday-pages": "The questions are [model-written and model-labelled](data.md#everyday-questions-about-reports).",
    "finqa": "`mgcc-best-finqa` also trains on TAT-QA and `everyday`. It has no retriever, so its recall is "
    "that of word overlap. Our MGCC has four layers of MiniLM, and [our additions]"
    "(../zoo/models/numeric/mgcc/README.md#departures-from-the-paper). T5 and `lm` rank facts by word overlap.",
    "rotowire-valid": "All train on the validation games, a fifth of the published training data, so their BLEU does "
    "not compare with published figures. The reports are unchecked. `datatrans-rotowire-1200` has TransChartText's "
    "schedule. There is no dev split, and the settings of `datatrans-rotowire` were chosen after that run was scored.",
    "chart2text": "Only `transcharttext-best` and `transcharttext-checked` are [checked](checking.md). They write "
    "nothing that their chart lacks, which costs BLEU, since most references do. `transcharttext-checked` has the "
    "weights of `transcharttext-chart2text`. To repeat that or `t5-chart2text`, add `--model.checked false` to the "
    "command. Our models read the chart's title. "
    "Our TransChartText has [our additions]"
    "(../zoo/models/caption/transcharttext/README.md#departures-from-the-paper).",
}
"""What sets our rows apart from the published ones beside them, by benchmark."""
OFF_THE_DASHBOARD = {"rotowire-valid/test": ("bleu", "rouge_l")}


def _row(*cells: str) -> str:
    return markdown_rows([cells])


def _numbers(scores: Scores, names: tuple[str, ...]) -> list[str]:
    return ["" if scores.get(name) is None else f"{scores[name]:.1f}" for name in names]


def _benchmark(data: str, split: str, names: tuple[str, ...], runs: list[Scored]) -> str:
    text = _row("Run", *(name.replace("_", " ").capitalize() for name in names), "Minutes", "Hardware", "Command")
    text += _row("---", *["--:"] * (len(names) + 1), "---", "---")
    for run in sorted(runs, key=lambda each: -each.scores[names[0]]):
        link, result = f"[{run.path.name}](../experiments/results/{run.path.name}/{RESULT})", run.result
        machine = f"{result['hardware'].replace(', 1 threads', ', 1 thread')}, {result['precision']}"
        text += _row(link, *_numbers(run.scores, names), f"{result['minutes']:.0f}", machine, f"`{result['command']}`")
    for name, scores in published_scores(data, split).items():
        text += _row(f"{name}, as published", *_numbers(scores, names), "", "", "")
    return f"## {data} {split}\n\n{DIFFERENCES[data]}\n\n{text}"


def _models() -> str:
    text = _row("Model", "Paper") + _row("---", "---")
    for name in MODELS.paths:
        cls = MODELS.find(name, ZooModule)
        page = Path(inspect.getfile(cls)).with_name("README.md").relative_to(ROOT).as_posix()
        text += _row(f"[`{name}`](../{page})", cls.citation)
    return f"## Models\n\n{text}"


def results_page() -> str:
    """A table for each benchmark and for each study, and one of the papers."""
    runs, studies = defaultdict(list), []
    for path in sorted(ROOT.glob(f"experiments/results/*/{RESULT}")):
        if "cells" in (result := json.loads(path.read_bytes())):
            studies.append(f"## Study: {result['study']}, on {result['data']}\n\n{as_markdown(result)}")
        elif (path.parent / "config.yaml").exists():
            for part in scored_parts(path.parent):
                runs[f"{part.data}/{part.split}"].append(part)
    boards = {key: names for own in (*BOARDS.values(), OFF_THE_DASHBOARD) for key, names in own.items() if key in runs}
    tables = [_benchmark(*key.split("/"), names, runs[key]) for key, names in boards.items()]
    return "\n".join([INTRODUCTION, *tables, *studies, _models()])


if __name__ == "__main__":
    (ROOT / "docs" / "results.md").write_text(results_page(), encoding="utf-8")
