"""The grammar parser, and the base that it shares with a stage that pretrains its encoder."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor, nn

from zoo.artifacts.export import Export
from zoo.data.core.examples import ConfidenceFeatures
from zoo.data.sql.examples import SQLPrediction
from zoo.models.components.encoder import EncoderModule
from zoo.models.components.grammar_parser.batches import ParserBatch, TurnBatch, action_slots
from zoo.models.components.grammar_parser.decoder import ActionDecoder, Memory, TransformerLayer
from zoo.models.components.grammar_parser.decoding import best_derivations
from zoo.models.components.grammar_parser.encoder import Encoded, RelationAwareEncoder, RelationBiasLayers, TurnEncoder
from zoo.models.components.grammar_parser.featurizer import ParserFeaturizer
from zoo.models.components.grammar_parser.graph import RELATIONS, Graph
from zoo.models.components.grammar_parser.line_graph import LineGraph, LineGraphLayers
from zoo.models.components.grammar_parser.losses import action_loss, relevance_loss
from zoo.models.components.grammar_parser.pruning import fitting_items
from zoo.models.components.grammar_parser.settings import GrammarParserSettings, TurnSettings
from zoo.models.components.search.states import Hypothesis
from zoo.models.layers.tensors import by_length
from zoo.models.layers.weights import parts_of
from zoo.models.tasks.sql import SQLModel
from zoo.serving.chat import Context
from zoo.serving.confidence.calibration import DECLINED
from zoo.serving.confidence.queries import UNANSWERABLE
from zoo.serving.confidence.screen import Language
from zoo.sql.grammar.actions import ActionSpace
from zoo.sql.grammar.derivation import NO_QUERY, Derivation
from zoo.text.words import split_words

TURNS_PER_BATCH = 32
_PARSER_PARTS = {"relations", "relevance", "decoder"}


class TurnModule(EncoderModule):
    """A stage that reads turns with a `turn_encoder`: the parser, or one that pretrains that encoder."""

    settings: TurnSettings
    task = "sql"

    def build_encoder(self, fresh: bool) -> None:
        """Create `turn_encoder`. A subclass adds the heads that its stages hand to each other."""
        self.turn_encoder = TurnEncoder(self.pretrained_encoder(fresh), self.settings.marks)

    def inherited_parts(self, export: Export) -> Collection[str] | None:
        """Between a pretraining stage and a parser, the encoder.

        The weights say which of the two an export is, since its class may be one that must not be imported.
        """
        theirs, ours = (bool(_PARSER_PARTS & parts_of(weights)) for weights in (export.weights(), self.state_dict()))
        return None if theirs == ours else ("turn_encoder",)


@dataclass
class ParserOutput:
    """A training batch at each level of the parser."""

    encoded: Encoded
    """After the pretrained encoder."""
    nodes: Tensor
    """[B, N, width] the schema items and words after the relation layers."""
    logits: Tensor
    """[B, T, A] of each step's actions, under teacher forcing."""


class GrammarParser(TurnModule, SQLModel):
    """Conversational text-to-SQL: a pretrained encoder, relation-aware layers, and a decoder of grammar actions.

    A subclass changes the network by the methods that are marked as hooks. It changes the input by naming a
    `featurizer_class`, which has hooks too.
    """

    settings: GrammarParserSettings
    featurizer: ParserFeaturizer
    featurizer_class: ClassVar[type[ParserFeaturizer]] = ParserFeaturizer
    loss_terms: ClassVar[tuple[str, ...]] = ("actions", "relevance")

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = self.featurizer_class(self.settings)
        if self.settings.pretrained is not None:
            self.start_from(self.settings.pretrained)

    @property
    def language(self) -> Language:
        """That of its grammar."""
        return self.settings.grammar

    def relation_layers_class(self) -> type[nn.Module]:
        """Hook: the layers over the schema items and words. They are made and called as `RelationBiasLayers` are."""
        return LineGraphLayers if self.settings.line_graph else RelationBiasLayers

    def decoder_layer_class(self) -> Callable[..., nn.Module]:
        """Hook: the decoder's layers. They are made and called as `TransformerLayer` is."""
        return TransformerLayer

    def encode_turns(self, turns: TurnBatch) -> Encoded:
        """Hook: the pass through the pretrained encoder."""
        return self.turn_encoder(turns)

    def further_losses(self, output: ParserOutput, batch: ParserBatch) -> dict[str, Tensor]:
        """Hook: named terms to add to the parser's own. List their names in `loss_terms`."""
        return {}

    def build(self, fresh: bool) -> None:
        """The encoder, the relation layers, a head for the relevance of schema items, and the decoder."""
        settings, relations = self.settings, RELATIONS + len(self.featurizer.relation_names)
        self.build_encoder(fresh)
        self.relations = RelationAwareEncoder(
            self.turn_encoder.width, settings, self.relation_layers_class(), relations
        )
        self.relevance = nn.Linear(settings.width, 1)
        self.decoder = ActionDecoder(settings, relations, self.decoder_layer_class())

    def teacher_forced(self, batch: ParserBatch, encoded: Encoded | None = None) -> ParserOutput:
        """One pass over a training batch. Given the encoder's output, it runs only the layers above."""
        encoded = encoded or self.encode_turns(batch.turns)
        nodes, memory = self._related(encoded, batch.turns, batch.relations, batch.line_graph)
        return ParserOutput(encoded, nodes, self.decoder(memory, batch.before, batch.places))

    def losses(self, batch: ParserBatch) -> dict[str, Tensor]:
        """The gold actions, which schema items the query uses, and any further terms."""
        turns, output = batch.turns, self.teacher_forced(batch)
        relevance = self.relevance(output.nodes[:, : turns.used.shape[1]]).squeeze(-1)
        return {
            "actions": action_loss(output.logits, batch.allowed, batch.right),
            "relevance": relevance_loss(relevance, turns.used, turns.item_mask),
        } | self.further_losses(output, batch)

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """Decode turns of like length together."""
        max_length = self.settings.max_length
        inputs: dict[int, tuple[ActionSpace, Graph]] = {}
        for index, context in enumerate(contexts):
            space, turn = self.featurizer.read(context)
            if space.utterances[0].words == split_words(context.utterances[-1]):
                items = fitting_items(turn, max_length - turn.history_length)
                inputs[index] = space, self.featurizer.graph_class(turn, items)
        proposed: dict[int, list[SQLPrediction]] = {}
        for indices in by_length({index: graph.size for index, (_, graph) in inputs.items()}, TURNS_PER_BATCH):
            proposed.update(zip(indices, self._decode([inputs[index] for index in indices]), strict=True))
        too_long = f"The question is longer than the {max_length // 2} word pieces it can read. Shorten it."
        return [proposed.get(index, [SQLPrediction(None, error=too_long)]) for index in range(len(contexts))]

    def _related(
        self, encoded: Encoded, turns: TurnBatch, relations: Tensor, line_graph: LineGraph | None
    ) -> tuple[Tensor, Memory]:
        nodes = self.relations(encoded.nodes, turns.node_features, relations, turns.node_mask, line_graph)
        return nodes, self.decoder.remember(nodes, turns.node_mask, relations)

    def _decode(self, inputs: list[tuple[ActionSpace, Graph]]) -> list[list[SQLPrediction]]:
        spaces, graphs = zip(*inputs, strict=True)
        batch = self.featurizer.turns(graphs), *self.featurizer.relations(graphs)
        turns, relations, line_graph = move_data_to_device(batch, self.device)
        _, memory = self._related(self.encode_turns(turns), turns, relations, line_graph)
        beams = best_derivations(self.decoder, memory, spaces, list(map(action_slots, graphs)), self.settings.beam)
        return [self._candidates(beam, graph.pruned) for beam, graph in zip(beams, graphs, strict=True)]

    def _candidates(self, beam: list[Hypothesis[Derivation]], pruned: bool) -> list[SQLPrediction]:
        """Under the wide grammar, each knows the probability of writing no query."""
        chances = [(found.state.query, math.exp(found.score)) for found in beam]
        declined = sum(chance for query, chance in chances if query is NO_QUERY)
        grounds = ConfidenceFeatures(signs=((DECLINED, declined),) if self.settings.grammar == "wide" else ())
        found = [SQLPrediction(q, chance, pruned=pruned, grounds=grounds) for q, chance in chances if q is not NO_QUERY]
        return found or [SQLPrediction(None, error=UNANSWERABLE)]
