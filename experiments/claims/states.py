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
from zoo.models.layers.tensors import mean_over
from zoo.models.sql.star.features import PretrainingBatch
from zoo.training.folder import RunFolder

SUFFIX = 3
"""The role of a piece that spells a column's previous state."""


def neighbours(turns: Tensor, conversations: Tensor) -> tuple[list[bool], Tensor]:
    """For each turn [T, D] that has company in its conversation, whether its nearest is from there; all cosines."""
    cosines, same = normalize(turns) @ normalize(turns).T, conversations[:, None] == conversations
    nearest = cosines.clone().fill_diagonal_(-2).argmax(1)
    return (conversations[nearest] == conversations)[same.sum(1) > 1].tolist(), cosines


def state_of_nearest(columns: Sequence[Tensor], states: Sequence[Tensor]) -> list[bool]:
    """For each column [C, D] of every other batch, whether its nearest in the remaining batches has the same state."""
    (known, known_states), (held, held_states) = (
        (normalize(torch.cat([*columns[half::2]])), torch.cat([*states[half::2]])) for half in (0, 1)
    )
    return (known_states[(held @ known.T).argmax(1)] == held_states).tolist()


def turn_figures(turns: Sequence[Tensor], batches: Sequence[PretrainingBatch]) -> Figures:
    """Whether the vectors of a conversation's turns lie together, and the closer the more alike their queries are."""
    together, cosines, similarities = [], [], []
    for vectors, batch in zip(turns, batches, strict=True):
        flags, all_cosines = neighbours(vectors, batch.conversations)
        pairs = (batch.conversations[:, None] == batch.conversations).triu(1)
        together += flags
        cosines += all_cosines[pairs].tolist()
        similarities += ((batch.semantic + batch.structural) / 2)[pairs].tolist()
    return {
        "nearest_in_conversation": percent(together),
        "correlation_with_queries": correlation(cosines, similarities),
    }


def encoder_figures(model: Any, batches: Sequence[PretrainingBatch]) -> Figures:
    """`losses`, `state_accuracy` and `udt_vectors` use the stage's heads. The rest average the encoder's states."""
    found: dict[str, list[Any]] = defaultdict(list)
    for batch in batches:
        turns, encoded = batch.turns, model.turn_encoder(batch.turns)
        items, everything = torch.arange(turns.labels.shape[1]), turns.piece_mask[:, None]
        members = turns.piece_nodes[:, None] == items[:, None]
        columns = (turns.labels != NO_LABEL) & ~(members & (turns.piece_roles == SUFFIX)[:, None]).any(-1)
        filled, means = columns & (turns.labels != NONE_STATE), mean_over(members, encoded.pieces)
        found["columns"].append(means[columns])
        found["filled"].append(filled[columns])
        found["filled_columns"].append(means[filled])
        found["states"].append(turns.labels[filled])
        found["mean_vectors"].append(mean_over(everything, encoded.pieces)[:, 0])
        if model.settings.sst:
            found["right"] += (model.state_head(encoded.nodes[:, items]).argmax(-1) == turns.labels)[filled].tolist()
        if model.settings.udt:
            found["udt_vectors"].append(model.turn_pooling(model.turn_projection(encoded.pieces), everything)[:, 0])
        found["losses"].append(model.losses(batch))
    return {
        "losses": {name: fmean(losses[name].item() for losses in found["losses"]) for name in model.objectives()},
        "state_accuracy": percent(found["right"]),
        "filled_slots_explained": explained(found["columns"], found["filled"]),
        "nearest_has_state": percent(state_of_nearest(found["filled_columns"], found["states"])),
    } | {kind: turn_figures(found[kind], batches) for kind in ("mean_vectors", "udt_vectors") if found[kind]}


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
