"""Whether each of STAR's pretraining objectives teaches the encoder what it should, before any fine-tuning.

Run `python -m experiments.claims.states RUN...` in the checkout, with pretrained runs of the study `claims-star`.
Everything is measured on dev, with the whole schema and the gold previous query. A column's state is probed only
where that query left it empty, since any other could be copied.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import correlation, fmean
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import normalize

import zoo
from experiments.claims.probing import Figures, batches_of, explained, percent, report, training_losses, untrained
from zoo.models.components.grammar_parser.features import NO_LABEL
from zoo.models.components.pretraining.column_labels import NONE_STATE
from zoo.models.components.programs.reader import mean_over
from zoo.models.sql.star.features import PretrainingBatch
from zoo.training.folder import RunFolder

SUFFIX = 3
"""The role of a piece that spells a column's previous state."""


def neighbours(turns: Tensor, conversations: Tensor) -> tuple[list[bool], Tensor]:
    """For each turn [T, D] that has company in its conversation, whether its nearest is from there; all cosines."""
    cosines, same = normalize(turns) @ normalize(turns).T, conversations[:, None] == conversations
    nearest = cosines.clone().fill_diagonal_(-2).argmax(1)
    return (conversations[nearest] == conversations)[same.sum(1) > 1].tolist(), cosines


def encoder_figures(model: Any, batches: Sequence[PretrainingBatch]) -> Figures:
    """Only `losses` and `state_accuracy` use the stage's heads. The rest read means of the encoder's own states."""
    found: dict[str, list[Any]] = defaultdict(list)
    for batch in batches:
        turns, encoded = batch.turns, model.turn_encoder(batch.turns)
        items = torch.arange(turns.labels.shape[1])
        members = turns.piece_nodes[:, None] == items[:, None]
        columns = (turns.labels != NO_LABEL) & ~(members & (turns.piece_roles == SUFFIX)[:, None]).any(-1)
        filled = columns & (turns.labels != NONE_STATE)
        found["columns"].append(mean_over(members, encoded.pieces)[columns])
        found["filled"].append(filled[columns])
        if model.settings.sst:
            found["right"] += (model.state_head(encoded.nodes[:, items]).argmax(-1) == turns.labels)[filled].tolist()
        together, cosines = neighbours(mean_over(turns.piece_mask[:, None], encoded.pieces)[:, 0], batch.conversations)
        pairs = (batch.conversations[:, None] == batch.conversations).triu(1)
        found["together"] += together
        found["cosines"] += cosines[pairs].tolist()
        found["similarities"] += ((batch.semantic + batch.structural) / 2)[pairs].tolist()
        found["losses"].append(model.losses(batch))
    return {
        "losses": {name: fmean(losses[name].item() for losses in found["losses"]) for name in model.objectives()},
        "state_accuracy": percent(found["right"]),
        "filled_slots_explained": explained(found["columns"], found["filled"]),
        "nearest_in_conversation": percent(found["together"]),
        "correlation_with_queries": correlation(found["cosines"], found["similarities"]),
    }


def probe(run: Path) -> Figures:
    """The figures of one run's encoder, before and after pretraining."""
    folder = RunFolder.open(run)
    model, (reader,) = zoo.load(folder.export("pretrain"), device="cpu"), folder.config.last.readers()
    model.featurizer.settings = replace(model.settings, schema_sample=None)  # A sample is chosen by the gold query.
    batches = list(
        batches_of(model.featurizer, reader.read("dev"), folder.config.stages["pretrain"].data["batch_size"])
    )
    found: Figures = {"training_losses": training_losses(run)}
    for moment, encoder in (("before", untrained(model)), ("after", model)):
        with encoder.predicting():
            found[moment] = encoder_figures(encoder, batches)
    return found


if __name__ == "__main__":
    report("states", probe)
