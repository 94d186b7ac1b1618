"""STAR's last stage: a parser from a conversation to SQL."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor, nn

from zoo.data.sql.examples import SQLPrediction
from zoo.errors import ConfigError
from zoo.models.sql.star.actions import ActionSpace
from zoo.models.sql.star.decoder import ActionDecoder
from zoo.models.sql.star.encoder import Encoded, RelationAwareEncoder
from zoo.models.sql.star.graph import Graph
from zoo.models.sql.star.inputs import TurnBatch, turn_batch
from zoo.models.sql.star.lines import LineGraph
from zoo.models.sql.star.losses import action_loss, relevance_loss
from zoo.models.sql.star.pretraining import STARPretraining
from zoo.models.sql.star.pruning import fitting_items
from zoo.models.sql.star.search import beam_search
from zoo.models.sql.star.stage import STARStage
from zoo.models.sql.star.targets import ParserBatch, ParserFeaturizer, action_slots
from zoo.models.tasks.sql import SQLModel
from zoo.serving.chat import Context
from zoo.text.words import split_words

TURNS_PER_BATCH = 32


class STAR(STARStage, SQLModel):
    """Conversational text-to-SQL: STAR's encoder (Cai et al., 2022) under a relation-aware grammar parser.

    Args:
        pretrained: The export of STARPretraining to start from.
        width: The size of the parser's vectors.
        heads: Attention heads in each of its layers.
        relation_layers: Relation-aware layers over the schema items and words.
        line_graph: Make them LGESQL's, with relation vectors that a line graph updates.
        decoder_layers: Layers of the decoder.
        dropout: Dropout in those layers.
        pointer_cues: Let links, and ties to what the query already uses, add to the pointer's scores directly.
        sst_weight: The weight of schema state tracking, which goes on during fine-tuning. 0 turns it off.
        beam: Hypotheses per turn when predicting.
    """

    other_modules = {"pretraining": STARPretraining}
    stage_arguments = ("pretrained",)
    decoding_settings = ("beam",)
    featurizer: ParserFeaturizer

    def __init__(
        self,
        *,
        pretrained: str | Path | None = None,
        width: int = 256,
        heads: int = 8,
        relation_layers: int = 2,
        line_graph: bool = False,
        decoder_layers: int = 2,
        dropout: float = 0.1,
        pointer_cues: bool = False,
        sst_weight: float = 0.5,
        beam: int = 4,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if min(width, heads, decoder_layers, beam) < 1 or width % heads or not 0 <= dropout < 1:
            raise ConfigError("Sizes must be at least 1, width a multiple of heads, and dropout between 0 and 1.")
        if line_graph and (heads % 2 or relation_layers < 2):
            raise ConfigError("line_graph needs an even number of heads, and at least 2 relation_layers.")
        self.save_hyperparameters()
        self.featurizer = ParserFeaturizer(self.hparams)
        if pretrained is not None:
            self.start_from(pretrained)

    def build(self, fresh: bool) -> None:
        """The encoder, the relation-aware layers, the decoder and two auxiliary heads."""
        width, heads, dropout = (self.hparams[name] for name in ("width", "heads", "dropout"))
        self.build_encoder(fresh, states=self.hparams["sst_weight"] > 0)
        self.relations = RelationAwareEncoder(
            self.turn_encoder.width, width, heads, self.hparams["relation_layers"], dropout, self.hparams["line_graph"]
        )
        self.relevance = nn.Linear(width, 1)
        self.decoder = ActionDecoder(
            width, heads, self.hparams["decoder_layers"], dropout, self.hparams["pointer_cues"]
        )

    def losses(self, batch: ParserBatch) -> dict[str, Tensor]:
        """The gold actions under teacher forcing, which schema items the query uses, and their states."""
        turns = batch.turns
        encoded, nodes = self._encode(turns, batch.relations, batch.lines)
        logits = self.decoder(
            self.decoder.remember(nodes, turns.node_mask, batch.relations), batch.before, batch.places
        )
        relevance = self.relevance(nodes[:, : turns.used.shape[1]]).squeeze(-1)
        losses = {
            "actions": action_loss(logits, batch.allowed, batch.right),
            "relevance": relevance_loss(relevance, turns.used, turns.item_mask),
        }
        if self.hparams["sst_weight"] > 0:
            losses["sst"] = self.hparams["sst_weight"] * self.schema_state(encoded, turns)
        return losses

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """Decode turns of like length together."""
        inputs: dict[int, tuple[ActionSpace, Graph]] = {}
        for index, context in enumerate(contexts):
            space, turn = self.featurizer.read(context)
            if space.utterances[0].words == split_words(context.utterances[-1]):
                inputs[index] = (
                    space,
                    Graph(turn, fitting_items(turn, self.featurizer.max_length - turn.history_length)),
                )
        order = sorted(inputs, key=lambda index: inputs[index][1].size)
        proposed: dict[int, list[SQLPrediction]] = {}
        for start in range(0, len(order), TURNS_PER_BATCH):
            some = order[start : start + TURNS_PER_BATCH]
            proposed.update(zip(some, self._decode([inputs[index] for index in some]), strict=True))
        too_long = (
            f"The question is longer than the {self.featurizer.max_length // 2} word pieces it can read. Shorten it."
        )
        return [proposed.get(index, [SQLPrediction(None, error=too_long)]) for index in range(len(contexts))]

    def _encode(self, turns: TurnBatch, relations: Tensor, lines: LineGraph | None) -> tuple[Encoded, Tensor]:
        encoded = self.turn_encoder(turns)
        return encoded, self.relations(encoded.nodes, turns.marks, relations, turns.node_mask, lines)

    def _decode(self, inputs: list[tuple[ActionSpace, Graph]]) -> list[list[SQLPrediction]]:
        spaces, graphs = zip(*inputs, strict=True)
        turns = move_data_to_device(turn_batch(graphs, self.featurizer.pieces), self.device)
        relations, lines = move_data_to_device(self.featurizer.relations(graphs), self.device)
        memory = self.decoder.remember(self._encode(turns, relations, lines)[1], turns.node_mask, relations)
        found = beam_search(self.decoder, memory, spaces, [action_slots(g) for g in graphs], self.hparams["beam"])
        return [
            [
                SQLPrediction(query, math.exp(score), pruned=len(graph.items) < len(graph.node_of))
                for query, score in each
            ]
            for each, graph in zip(found, graphs, strict=True)
        ]
