"""Whether SQAR's retriever, its paraphrase stage and its subsets each do their own job.

Run `python -m experiments.claims.patterns RUN...` in the checkout, with runs of the study `claims-sqar`.
Everything is measured on dev, or on paraphrases that were not trained on.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import torch

import zoo
from experiments.claims.probing import Figures, batches_of, percent, report, training_losses, untrained
from zoo.data.registry import open_readers
from zoo.data.sql.examples import Conversation, Paraphrase
from zoo.data.sql.subsets import draw_subset
from zoo.metrics.base import Verdict
from zoo.models.base import ZooModule
from zoo.models.components.single_table.labels import gold_form
from zoo.sql.patterns import Pattern
from zoo.training.config.resolving import RunConfig
from zoo.training.folder import RunFolder
from zoo.training.results import scored_parts

ENCODED = 1_000
"""So many dev questions are encoded again. The figures by a pattern's frequency use all."""
NEIGHBOURS = (1, 3, 10)
FREQUENCIES = {"0": range(1), "1 to 9": range(1, 10), "10 or more": range(10, 2**62)}


@cache
def _pattern(example: Conversation) -> Pattern | None:
    return form.pattern if (form := gold_form(example)) else None


@cache
def _read(data: str, module: type[ZooModule], split: str) -> Sequence[Any]:
    (reader,) = open_readers(data, module)
    return reader.read(split)


def _trained_on(config: RunConfig, name: str) -> Sequence[Any]:
    stage = config.stages[name]
    examples, size = _read(stage.data["name"], stage.module_class, "train"), stage.data["size"]
    return examples if size is None else draw_subset(examples, stage.data["subset"], size, config.seed_of(stage))


def by_frequency(verdicts: Sequence[Verdict], frequencies: Sequence[int]) -> Figures:
    """Pattern accuracy, by how many training examples have a question's pattern."""
    groups = {
        name: [verdict["pattern"] for verdict, count in zip(verdicts, frequencies, strict=True) if count in counts]
        for name, counts in FREQUENCIES.items()
    }
    return {name: {"questions": len(right), "pattern": percent(right)} for name, right in groups.items()}


def voted(model: Any, examples: Sequence[Conversation]) -> Figures:
    """Pattern accuracy, by the number of stored questions that vote."""
    featurizer, asked = model.featurizer, [model.featurizer.entry(example) for example in examples]
    with model.predicting():
        model.retriever.set_extra_state(model.index_vectors(featurizer.stored))
        syntax, columns, found = model.index_vectors(asked), [len(entry["reading"]["headers"]) for entry in asked], {}
    for count in NEIGHBOURS:
        votes = model.retriever.votes(syntax, columns, featurizer.stored, count, None)
        pairs = zip(votes, examples, strict=True)
        found[str(count)] = percent([bool(ranked) and ranked[0].pattern == _pattern(e) for ranked, e in pairs])
    return found


def unseen(pairs: Sequence[Paraphrase], trained: Sequence[Paraphrase]) -> list[Paraphrase]:
    """The pairs that share no question with training, nor with an earlier one of themselves."""
    known, kept = {text for pair in trained for text in (pair.first, pair.second)}, []
    for pair in pairs:
        if known.isdisjoint(texts := (pair.first, pair.second)):
            known.update(texts)
            kept.append(pair)
    return kept


def paraphrase_found(model: Any, pairs: Sequence[Paraphrase]) -> float | None:
    """How often a question's own paraphrase is the nearest of all the pairs' paraphrases."""
    if not (batches := list(batches_of(model.featurizer, pairs))):
        return None
    with model.predicting():
        halves = zip(*(model.abstractor(batch.inputs).syntax.chunk(2) for batch in batches), strict=True)
        nearest = torch.cdist(*map(torch.cat, halves)).argmin(1)
    return percent((nearest == torch.arange(len(nearest))).tolist())


def paraphrasing(folder: RunFolder) -> Figures:
    """The first stage's probe, before and after it."""
    stage = folder.config.stages["paraphrase"]
    trained, pairs = _trained_on(folder.config, "paraphrase"), _read(stage.data["name"], stage.module_class, "train")
    model, held_out = zoo.load(folder.export("paraphrase"), device="cpu"), unseen(pairs, trained)
    before, after = (paraphrase_found(each, held_out) for each in (untrained(model), model))
    return {"pairs": len(held_out), "before": before, "after": after}


def probe(run: Path) -> Figures:
    """All the figures for one run."""
    folder, (scored,) = RunFolder.open(run), scored_parts(run)
    stage, counts = folder.config.last, Counter(map(_pattern, _trained_on(folder.config, "finetune")))
    dev, verdicts = _read(stage.data["name"], stage.module_class, "dev"), scored.verdicts()
    found = {
        "training_losses": training_losses(run),
        "by_training_examples": by_frequency(verdicts, [counts[_pattern(example)] for example in dev]),
    }
    paraphrased = not folder.config.stages["paraphrase"].skip
    if paraphrased:
        found["paraphrase_found"] = paraphrasing(folder)
    places = Random(0).sample(range(len(dev)), min(ENCODED, len(dev)))
    found["pattern_on_sample"] = percent([verdicts[place]["pattern"] for place in places])
    if not stage.model["classifier"]:
        model, some = zoo.load(run, device="cpu"), [dev[place] for place in places]
        start = untrained(model, pretrained=folder.export("paraphrase") if paraphrased else None)
        found["pattern_by_neighbours"] = {"before": voted(start, some), "after": voted(model, some)}
    return found


if __name__ == "__main__":
    report("patterns", probe)
