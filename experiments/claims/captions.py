"""Whether each of TransChartText's three parts does its own job, whatever that does to BLEU.

Run `python -m experiments.claims.captions RUN...` in the checkout, with runs of the study `claims-transcharttext`.
Everything is measured on dev.
"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch
from torch.nn.functional import normalize

import zoo
from experiments.claims.probing import batches_of, explained, report
from zoo.captions.sheet import Sheet
from zoo.captions.support import Support
from zoo.data import Chart
from zoo.models.components.records.features import Batch
from zoo.models.components.records.lexicon import PAD, UNKNOWN
from zoo.models.tasks.caption import Limits
from zoo.training.folder import RunFolder

SEARCHED = 128
"""So many charts are captioned."""


def losses(model: Any, batches: Sequence[Batch]) -> dict[str, float]:
    """The loss per token is comparable only between models that both have variables, or both lack them."""
    tokens = [int((batch.target != PAD).sum()) for batch in batches]
    records = [int(batch.inputs.records.mask[:, 1:].sum()) for batch in batches]
    found = [model.losses(batch) for batch in batches]
    return {
        "generation_loss": fmean((each["generation"].item() for each in found), tokens),
        "selection_loss": fmean((each["selection"].item() for each in found), records),
        "unwritable_tokens": 100 * sum(int((batch.target == UNKNOWN).sum()) for batch in batches) / sum(tokens),
    }


def positions(model: Any, batches: Sequence[Batch]) -> dict[str, float]:
    """What the encoder's records know of their place. Sinusoids give only the distance from the start."""
    charts = [
        records[mask]
        for batch in batches
        for records, mask in zip(model.encode_records(batch.inputs), batch.inputs.records.mask, strict=True)
    ]
    from_end = [torch.arange(len(chart), 0, -1).log() for chart in charts]
    cosines = [unit @ unit.T for unit in map(normalize, charts)]
    return {
        "distance_from_end_explained": explained(charts, from_end),
        "mean_cosine": fmean(each[~torch.eye(len(each), dtype=torch.bool)].mean().item() for each in cosines),
    }


def distinct_pairs(captions: Sequence[Sequence[str]]) -> float:
    """The percentage of the captions' pairs of neighbouring tokens that repeat no other."""
    pairs = [pair for caption in captions for pair in pairwise(caption)]
    return 100 * len(set(pairs)) / max(len(pairs), 1)


def search(model: Any, charts: Sequence[Chart]) -> dict[str, float]:
    """How often the best caption has a number that its chart lacks, and how varied a whole beam is."""
    sheets = [Sheet(chart.title, chart.header, chart.rows) for chart in charts]
    beams = model.drafts(sheets, [Limits(Support(sheet), False, False, None) for sheet in sheets])
    return {
        "with_unsupported_number": 100 * fmean(bool(caption.unsupported) for caption in model.predict(charts)),
        "distinct_pairs": fmean(map(distinct_pairs, beams)),
    }


def probe(run: Path) -> dict[str, Any]:
    """All the figures for one run."""
    folder, model = RunFolder.open(run), zoo.load(run, device="cpu")
    (reader,) = folder.config.last.readers()
    charts = list(reader.read("dev"))
    batches, some = list(batches_of(model.featurizer, charts)), Random(0).sample(charts, min(SEARCHED, len(charts)))
    with model.predicting():
        return losses(model, batches) | positions(model, batches) | search(model, some)


if __name__ == "__main__":
    report("captions", probe)
