"""From a turn to its features, and from those to batches. A paper changes the parser's input by the hooks here."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

import numpy as np
from torch import Tensor

from zoo.data.sql.examples import Conversation
from zoo.errors import QueryError
from zoo.models.components.encoder import EncoderFeaturizer
from zoo.models.components.grammar_parser.batches import (
    START,
    ParserBatch,
    TurnBatch,
    action_mask,
    action_slots,
    turn_batch,
)
from zoo.models.components.grammar_parser.features import KINDS, MAX_UTTERANCES, SHAPES, ParserFeatures, TurnFeatures
from zoo.models.components.grammar_parser.graph import RELATIONS, Graph
from zoo.models.components.grammar_parser.line_graph import LineGraph, line_graph
from zoo.models.components.grammar_parser.pruning import visible_items
from zoo.models.components.grammar_parser.settings import GrammarParserSettings, TurnSettings
from zoo.models.components.linking.schema import hidden_views, index_of
from zoo.models.layers.tensors import pad
from zoo.serving.chat import Context
from zoo.sql import tree
from zoo.sql.grammar.actions import STAR_ACTION, ActionSpace, Grammar, Utterance
from zoo.sql.grammar.derivation import NO_QUERY
from zoo.sql.grammar.oracle import derive
from zoo.sql.schema import Schema
from zoo.sql.tree import Query
from zoo.sql.values import parse_number
from zoo.text.words import split_words, stems

MAX_WORD_PIECES = 8
MAX_NAME_PIECES = 16
WIDE_SHARE, WIDE_FACTOR = 0.1, 3
"""This share of batches samples that many times more of each schema, so that long inputs stay familiar."""


@dataclass(frozen=True)
class LabelledTurn:
    """A training turn whose gold SQL could be read."""

    space: ActionSpace
    features: TurnFeatures
    query: Query


class TurnFeaturizer(EncoderFeaturizer):
    """Reads turns, for the parser and for a stage that pretrains its encoder."""

    settings: TurnSettings
    suffix_words: ClassVar[str] = ""
    """The words that `item_suffixes` uses, for the vocabulary of a random encoder."""
    utterances_read: ClassVar[int] = MAX_UTTERANCES
    """How many of the last utterances the encoder gets."""
    graph_class: ClassVar[type[Graph]] = Graph

    @property
    def action_grammar(self) -> Grammar:
        """That of the actions. A stage without a decoder takes none of them."""
        return "spider"

    def item_suffixes(self, context: Context) -> list[str]:
        """Hook: the text after each schema item's name. The items are `*`, the tables, then the columns."""
        return [""] * (1 + len(context.database.schema.items))

    def item_labels(self, query: Query, schema: Schema) -> list[int]:
        """Hook: a class for each schema item, which a further loss finds in the batch's `turns.labels`."""
        return []

    def augment(self, turn: TurnFeatures, rng: np.random.Generator) -> TurnFeatures:
        """Hook: a training turn, varied anew for each batch."""
        return turn

    def fit(self, examples: Sequence[Conversation]) -> None:
        """Fetch the tokenizer, or make that of a random encoder."""
        self.vocabulary = self.describe(chain(KINDS, [self.suffix_words], texts_of(examples)))

    def read(self, context: Context) -> tuple[ActionSpace, TurnFeatures]:
        """The input of one turn, and the actions that point into it."""
        schema, index = context.database.schema, index_of(context.database)
        space = ActionSpace(index.joins, self._visible(context), self.action_grammar)
        first_column = 1 + len(schema.tables)
        kinds = ["star", *("table" for _ in schema.tables), *(column.kind for column in schema.columns)]
        names = ["*", *(item.label for item in schema.items)]
        if self.settings.type_words:
            names[1:] = [f"{kind} {name}" for kind, name in zip(kinds[1:], names[1:], strict=True)]
        links = index.links(utterance.words for utterance in space.utterances)
        return space, TurnFeatures(
            names=[self.pieces(name)[:MAX_NAME_PIECES] for name in names],
            suffixes=[self.pieces(text)[:MAX_NAME_PIECES] if text else [] for text in self.item_suffixes(context)],
            kinds=[KINDS.index(kind) for kind in kinds],
            owners=[*range(first_column), *(1 + column.table for column in schema.columns)],
            primary=[first_column + c for c, column in enumerate(schema.columns) if column.primary],
            foreign=[[first_column + child, first_column + parent] for child, parent in schema.key_pairs],
            previous=_used_items(context.previous, schema) if context.previous else [],
            words=[self._word_pieces(word.text) for _, word in space.words],
            ages=[age for age, _ in space.words],
            shapes=[SHAPES.index(_shape(word.text)) for _, word in space.words],
            links=links,
            hidden=_hidden_items(context),
        )

    def labelled_turns(self, example: Conversation) -> Iterator[LabelledTurn]:
        """The turns whose SQL can be read, each after the gold query of the turn before it.

        The wide grammar also learns from those that no query answers.
        """
        schema, previous = example.database.schema, None
        for number, turn in enumerate(example.turns, 1):
            query = NO_QUERY if turn.unanswerable and self.action_grammar == "wide" else turn.gold(schema)
            if query is not None:
                utterances = tuple(turn.utterance for turn in example.turns[:number])
                space, features = self.read(Context(example.database, utterances, previous))
                features.used, features.labels = _used_items(query, schema), self.item_labels(query, schema)
                yield LabelledTurn(space, features, query)
            previous = previous if turn.unanswerable else query

    def training_graphs(
        self, turns: Sequence[TurnFeatures], required: Sequence[Collection[int]], rng: np.random.Generator
    ) -> list[Graph]:
        """The graphs of one batch, each over a sample of the schema that has the turn's `required` items."""
        max_length = self.settings.max_length
        sample = (self.settings.schema_sample or max_length) * (WIDE_FACTOR if rng.random() < WIDE_SHARE else 1)
        graphs = []
        for original, needed in zip(turns, required, strict=True):
            turn = self.augment(original, rng)
            items = visible_items(turn, min(sample, max_length - turn.history_length), needed, rng)
            graphs.append(self.graph_class(turn, items))
        return graphs

    def _word_pieces(self, word: str) -> list[int]:
        return self.pieces(word.lower())[:MAX_WORD_PIECES]

    def _visible(self, context: Context) -> list[Utterance]:
        """The newest utterances that fit in half the input, and then the previous query's values that they lack."""
        room = self.settings.max_length // 2
        visible: list[Utterance] = []
        for text in context.utterances[::-1][: self.utterances_read]:
            whole = len(split_words(text))
            utterance, cost = self._fitting(text, room)
            if visible and len(utterance.words) < whole:
                break
            visible.append(utterance)
            room -= cost
        if context.previous and len(visible) < len(context.utterances):
            seen = {word for utterance in visible for word in stems(utterance.text)}
            literals = (str(value.typed or value.value).strip("%") for value in tree.values(context.previous))
            lost = ", ".join(text for text in literals if not set(stems(text)) <= seen)
            visible.append(self._fitting(lost, self.settings.max_length // 8)[0])
        return visible

    def _fitting(self, text: str, room: int) -> tuple[Utterance, int]:
        """As much of a text as fits, and the pieces that it takes with its separator."""
        words, cost = [], 1
        for word in split_words(text):
            size = len(self._word_pieces(word.text))
            if cost + size > room:
                break
            words.append(word)
            cost += size
        return Utterance(text, words), cost


class ParserFeaturizer(TurnFeaturizer):
    """One set of features per turn, with the actions that write its query. A query outside the grammar gives none."""

    settings: GrammarParserSettings
    features: type = ParserFeatures
    relation_names: ClassVar[tuple[str, ...]] = ()
    """The kinds of relation that `further_relations` gives. Their order numbers the rows of saved weights."""

    @property
    def action_grammar(self) -> Grammar:
        """That of the actions."""
        return self.settings.grammar

    def further_relations(self, context: Context, space: ActionSpace) -> Iterable[tuple[int, int, str]]:
        """Hook: (the node that attends, the node attended to, one of `relation_names`), in place of their relation.

        A node is named by the action that points at it, such as `space.first_column + column.id`.
        """
        return ()

    def read(self, context: Context) -> tuple[ActionSpace, TurnFeatures]:
        """The input of one turn, with its further relations."""
        space, turn = super().read(context)
        numbers = {name: number for number, name in enumerate(self.relation_names, RELATIONS)}
        turn.further_relations = [
            [source - STAR_ACTION, target - STAR_ACTION, numbers[name]]
            for source, target, name in self.further_relations(context, space)
        ]
        return space, turn

    def encode(self, example: Conversation) -> list[ParserFeatures]:
        """Precompute each step's options, so that teacher forcing is one pass."""
        encoded = []
        for turn in self.labelled_turns(example):
            try:
                steps, _ = derive(turn.query, turn.space)
            except QueryError:
                continue
            places, options = [s.choice.place for s in steps], [list(s.choice.options) for s in steps]
            right, taken = [list(s.right) for s in steps], [s.taken for s in steps]
            encoded.append(ParserFeatures(turn.features, places, options, right, taken))
        return encoded

    def left_out(self, example: Conversation, encoded: Sequence[ParserFeatures]) -> int:
        """The turns without features."""
        return len(example.turns) - len(encoded)

    def bucket(self, features: ParserFeatures) -> int:
        """About how long the input will be."""
        sample = self.settings.schema_sample or self.settings.max_length
        return features.turn.history_length + min(features.turn.schema_length, sample)

    def turns(self, graphs: Sequence[Graph], rng: np.random.Generator | None = None) -> TurnBatch:
        """Hook: the encoder's input. There is an `rng` in training."""
        return turn_batch(graphs, self.pieces, rng)

    def relations(self, graphs: Sequence[Graph]) -> tuple[Tensor, LineGraph | None]:
        """The relations [B, N, N] of some turns, and their line graph if the model reads one."""
        relations = [graph.relations() for graph in graphs]
        return pad(relations), line_graph(relations) if self.settings.line_graph else None

    def collate(self, features: Sequence[ParserFeatures], rng: np.random.Generator) -> ParserBatch:
        """Sample each turn's schema, and number its actions accordingly."""
        graphs = self.training_graphs([row.turn for row in features], [row.gold_items for row in features], rng)
        rows = list(zip(features, map(action_slots, graphs), strict=True))
        return ParserBatch(
            self.turns(graphs, rng),
            *self.relations(graphs),
            before=pad([slots[[START, *row.taken[:-1]]] for row, slots in rows]),
            places=pad([np.array(row.places) for row in features]),
            allowed=pad([action_mask(row.options, slots) for row, slots in rows]),
            right=pad([action_mask(row.right, slots) for row, slots in rows]),
        )


def _hidden_items(context: Context) -> list[int]:
    schema = context.database.schema
    views = hidden_views(schema, context.utterances[-1], context.previous)
    return [1 + t for t in views] + [1 + len(schema.tables) + c for t in views for c in schema.columns_of(t)]


def _used_items(query: Query, schema: Schema) -> list[int]:
    used = set()
    for block in tree.blocks(query):
        used |= {1 + source.table for source in block.tables}
        used |= {1 + len(schema.tables) + column.id for column in tree.columns(block)}
        used |= {0 for item in tree.items(block) if item.column is None}
    return sorted(used)


def _shape(word: str) -> str:
    number = parse_number(word)
    if number is not None:
        return "year" if isinstance(number, int) and 1500 <= number <= 2100 else "number"
    if not word[-1].isalnum():
        return "punctuation"
    return "upper" if word.isupper() else "capital" if word[0].isupper() else "lower"


def texts_of(examples: Sequence[Conversation]) -> Iterator[str]:
    """The utterances and the names, for the vocabulary of a random encoder."""
    for example in examples:
        yield from (turn.utterance for turn in example.turns)
        yield from (item.label for item in example.database.schema.items)
