"""Whether MGCC's contrast teaches the generator to tell the cells that it needs from their neighbours.

Run `python -m experiments.claims.cells RUN...` in the checkout, with all the runs of the study `claims-mgcc`.
Everything is measured on dev.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch.nn.functional import cosine_similarity

import zoo
from experiments.claims.probing import Figures, batches_of, explained, percent, report, training_losses
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.metrics.base import Verdict
from zoo.metrics.bootstrap import paired_interval, tally
from zoo.metrics.evaluation import evaluate
from zoo.models.components.programs.labels import Labels
from zoo.models.components.programs.layout import Part
from zoo.models.components.programs.targets import by_overlap
from zoo.models.numeric.mgcc.features import ContrastBatch, ContrastFeaturizer
from zoo.models.numeric.mgcc.model import pooled
from zoo.models.numeric.mgcc.settings import GRAINS
from zoo.training.folder import RunFolder

BASELINE, METHOD = "finqanet", "mgcc"
SCORES = ("execution", "execution_if_confusable", "execution_if_not", "wrong_cell")


def _open(run: Path) -> tuple[Any, Any]:
    model: Any = zoo.load(run, device="cpu")
    model.featurizer.rank = model.retriever.rank if model.retriever else by_overlap
    (reader,) = RunFolder.open(run).config.last.readers()
    return model, reader


def _key(cell: Part) -> tuple[str, str, str]:
    """A cell as an answer's evidence names it."""
    assert cell.fact
    assert cell.fact.row
    return cell.fact.key, cell.fact.row.header[cell.column].text, cell.phrase.text


def judge(featurizer: Any, example: PageQuestion, answer: NumericPrediction, right: bool) -> Verdict:
    """A question is confusable if its input has all its supporting cells, and a distractor in the row or column of one.

    A distractor holds a number and no operand. `wrong_cell` is a wrong answer to such a question that used one.
    """
    labels = Labels(example, query := featurizer.query(example))
    cells = featurizer.layout.read(query, featurizer.rank([query])[0][: featurizer.settings.facts]).cells
    supporting = [cell for cell in cells if labels.supports(cell)]
    distractors = [
        cell
        for cell in cells
        if cell.phrase.values and not labels.supports(cell) and labels.values.isdisjoint(cell.phrase.values)
    ]
    beside = any(a.fact.row is b.fact.row or a.column == b.column for a in supporting for b in distractors)
    confusable = beside and len(supporting) == len(labels.supporting)
    used = {(source.fact, source.column, source.text) for source in answer.evidence}
    return {
        "id": example.id,
        "execution": right,
        "execution_if_confusable": right if confusable else None,
        "execution_if_not": None if confusable else right,
        "wrong_cell": (not right and not used.isdisjoint(map(_key, distractors))) if confusable else None,
    }


@cache
def verdicts(run: Path) -> list[Verdict]:
    """The run's answers are made again, since its own files do not say which cells they used."""
    model, reader = _open(run)
    answers = model.predict(examples := reader.read("dev"))
    scored = evaluate(reader.metrics, answers, examples).verdicts
    return [
        judge(model.featurizer, example, answer, verdict["execution"])
        for example, answer, verdict in zip(examples, answers, scored, strict=True)
    ]


def ordered_pairs(scores: torch.Tensor, signs: torch.Tensor) -> list[bool]:
    """For each positive and each negative of one example, both [B, C], whether the positive scores higher."""
    pairs = (signs > 0)[:, :, None] & (signs < 0)[:, None]
    return (scores[:, :, None] > scores[:, None])[pairs].tolist()


def representations(model: Any, batches: Sequence[ContrastBatch]) -> Figures:
    """How much a cell's value knows of being needed, and with MGCC's own maps, how well each contrast orders cells."""
    values, needed, ordered, losses = [], [], defaultdict(list), []
    for batch in batches:
        question, cells = pooled(model.reader(batch.inputs), batch.inputs, "mean")
        signs = batch.signs[..., GRAINS.index("sem")]
        values += [states[row != 0] for states, row in zip(cells["val"], signs, strict=True)]
        needed += [row[row != 0] for row in signs]
        for grain in getattr(model.settings, "grains", ()):
            scores = cosine_similarity(model.anchor_maps[grain](question), model.cell_maps[grain](cells[grain]), -1)
            ordered[grain] += ordered_pairs(scores, batch.signs[..., GRAINS.index(grain)])
        losses.append(model.losses(batch)["program"].item())
    return {
        "program_loss": fmean(losses, [int(batch.right.any(-1).sum()) for batch in batches]),
        "supporting_explained": explained(values, needed),
        "ordered_pairs": {grain: percent(pairs) for grain, pairs in ordered.items()},
    }


def probe(run: Path) -> Figures:
    """All the figures for one run. Representations are probed on inputs as in training, which have the gold facts."""
    model, reader = _open(run)
    featurizer = ContrastFeaturizer(model.settings)
    featurizer.vocabulary, featurizer.rank = model.featurizer.vocabulary, model.featurizer.rank
    batches = list(batches_of(featurizer, reader.read("dev")))
    with model.predicting():
        found = {"training_losses": training_losses(run)} | representations(model, batches)
    for score in SCORES:
        flags = [verdict[score] for verdict in verdicts(run) if verdict[score] is not None]
        found[score] = {"questions": len(flags), "count": sum(flags), "percent": percent(flags)}
    return found


def gains(runs: list[Path]) -> Figures:
    """MGCC's mean less FinQANet's in each score, with the interval that a study gives."""
    named = {(RunFolder.read_record(run)["cell"], RunFolder.open(run).config.seed): run for run in runs}
    seeds, found = sorted({seed for _, seed in named}), {}
    for score in SCORES:
        sides = [[tally(verdicts(named[cell, seed]), score) for seed in seeds] for cell in (METHOD, BASELINE)]
        ours, theirs = (fmean(run.score(run.counts.sum(0)) for run in side) for side in sides)
        interval = paired_interval(*sides)
        found[score] = {BASELINE: theirs, METHOD: ours, "interval": [interval.low, interval.high]}
    return {"gains": found}


if __name__ == "__main__":
    report("cells", probe, gains)
