"""From a conversation to its features, and from those to batches."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zoo.data.sql.examples import Conversation
from zoo.errors import QueryError
from zoo.models.components.edit_decoder.batches import ConversationFeatures, Layout, edit_batch
from zoo.models.components.edit_decoder.settings import EditSettings
from zoo.models.components.encoder import EncoderFeaturizer
from zoo.models.components.grammar_parser.features import KINDS, MAX_UTTERANCES, STAR_KIND, TABLE_KIND, TurnFeatures
from zoo.models.components.grammar_parser.featurizer import MAX_WORD_PIECES, WIDE_FACTOR, WIDE_SHARE, texts_of
from zoo.models.components.grammar_parser.pruning import fitting_items, visible_items
from zoo.models.components.linking.schema import index_of
from zoo.serving.chat import Context
from zoo.sql.database import Database
from zoo.sql.grammar.actions import ActionSpace, Utterance
from zoo.sql.joins import JoinGraph
from zoo.sql.schema import Schema
from zoo.sql.tokens import FIRST_ITEM, TokenQuery, find_span, to_tokens
from zoo.sql.tree import Query
from zoo.text.words import split_words

MAX_NAME_PIECES = 8
MAX_HISTORY = 12
"""An answer reads the conversation anew, so it reads at most this many of the last utterances."""
_SPECIAL_PIECES = 2


class ConversationFeaturizer(EncoderFeaturizer):
    """One set of features for a whole conversation, since gradients pass through all its turns."""

    settings: EditSettings
    features: type = ConversationFeatures

    def word_item_flags(self, word: str, schema: Schema) -> dict[int, int]:
        """Hook: a number for some of the items (`*`, the tables, the columns), which the batch has as `flags`."""
        return {}

    def fit(self, examples: Sequence[Conversation]) -> None:
        """Fetch the tokenizer, or make that of a random encoder."""
        self.vocabulary = self.describe(texts_of(examples))

    def read(self, context: Context) -> tuple[ActionSpace, Layout] | None:
        """The words that a turn's literals may come from, and its conversation. None if the question is too long."""
        said = [self._utterance(text) for text in context.utterances[-MAX_HISTORY:]]
        if len(said[-1].words) < len(split_words(context.utterances[-1])):
            return None
        joins = index_of(context.database).joins
        whole, previous = self._whole(context.database, said), _written(context.previous, joins).tokens
        whole.previous = sorted({item for used in _items(previous) for item in (used, whole.owners[used])})
        # No recurrent state depends on a query, so the earlier turns need none.
        features = ConversationFeatures(whole, [*([] for _ in said[1:]), previous], [], [])
        layout = Layout(features, fitting_items(whole, self._room(whole)), self.settings.packed_schema)
        return _space(joins, said), layout

    def encode(self, example: Conversation) -> list[Any]:
        """Each turn follows the last gold query. A turn that the language cannot write is read, but has no label."""
        joins, said = index_of(example.database).joins, [self._utterance(turn.utterance) for turn in example.turns]
        features = ConversationFeatures(self._whole(example.database, said), [], [], [])
        previous: list[int] = []
        for number, turn in enumerate(example.turns, 1):
            gold, space = _written(turn.gold(joins.schema), joins), _space(joins, said[:number])
            spans = {place: find_span(gold.tokens[place], value, space) for place, value in gold.literals.items()}
            features.previous.append(previous)
            features.tokens.append(gold.tokens)
            features.spans.append([[place, *span] for place, span in spans.items() if span])
            previous = gold.tokens or previous
        return [features] if previous else []

    def left_out(self, example: Conversation, encoded: Sequence[Any]) -> int:
        """The turns without tokens."""
        return len(example.turns) - sum(bool(tokens) for features in encoded for tokens in features.tokens)

    def bucket(self, features: Any) -> int:
        """About how long the longest input will be."""
        whole, sample = features.whole, self.settings.schema_sample or self.settings.max_length
        return self.settings.max_length - self._room(whole) + min(whole.schema_length, sample)

    def collate(self, features: Sequence[Any], rng: np.random.Generator) -> Any:
        """Sample each schema once for its whole conversation, so that an item has one place in all turns."""
        settings, layouts = self.settings, []
        sample = (settings.schema_sample or settings.max_length) * (WIDE_FACTOR if rng.random() < WIDE_SHARE else 1)
        for conversation in features:
            used = {item for tokens in conversation.tokens for item in _items(tokens)}
            whole, room = conversation.whole, self._room(conversation.whole)
            visible = _with_keys(whole, visible_items(whole, min(sample, room), used, rng), room)
            order = rng if settings.shuffle_schema else None
            layouts.append(Layout(conversation, visible, settings.packed_schema, order))
        return edit_batch(layouts, self.pieces)

    def _whole(self, database: Database, said: Sequence[Utterance]) -> TurnFeatures:
        """Its links only rank the items of a schema that must be cut. No network sees them."""
        schema, index = database.schema, index_of(database)
        first_column, words = 1 + len(schema.tables), [word.text for utterance in said for word in utterance.words]
        links = index.links(utterance.words for utterance in said)
        flags = (self.word_item_flags(word, schema).items() for word in words)
        names, suffixes = self._names(schema)
        return TurnFeatures(
            names=names,
            suffixes=suffixes,
            kinds=[STAR_KIND, *(TABLE_KIND for _ in schema.tables), *(KINDS.index(c.kind) for c in schema.columns)],
            owners=[*range(first_column), *(1 + column.table for column in schema.columns)],
            primary=[first_column + c for c, column in enumerate(schema.columns) if column.primary],
            foreign=[[first_column + child, first_column + parent] for child, parent in schema.key_pairs],
            previous=[],
            words=[self._word_pieces(word) for word in words],
            ages=[len(said) - number for number, utterance in enumerate(said, 1) for _ in utterance.words],
            shapes=[],
            links=links,
            further_relations=[[word, item, bits] for word, found in enumerate(flags) for item, bits in found],
        )

    def _names(self, schema: Schema) -> tuple[list[list[int]], list[list[int]]]:
        """The pieces of each item, and those that follow it."""
        star, dot = self.pieces("*"), self.pieces(".")
        tables = [self.pieces(table.label)[:MAX_NAME_PIECES] for table in schema.tables]
        columns = [self.pieces(column.label)[:MAX_NAME_PIECES] for column in schema.columns]
        if self.settings.packed_schema:
            return [star, *tables, *columns], [[], *(self.pieces(":") for _ in tables), *([] for _ in columns)]
        names = [star, *(table + dot + star for table in tables)]
        names += [tables[column.table] + dot + name for column, name in zip(schema.columns, columns, strict=True)]
        return names, [[self.pieces.sep] for _ in names]

    def _word_pieces(self, word: str) -> list[int]:
        return self.pieces(word.lower())[:MAX_WORD_PIECES]

    def _utterance(self, text: str) -> Utterance:
        """As many words as fit in half the input, and at least one."""
        text = text if split_words(text) else "?"
        words = split_words(text)
        ends = np.cumsum([len(self._word_pieces(word.text)) for word in words])
        return Utterance(text, words[: int((ends <= self.settings.max_length // 2).sum())])

    def _room(self, whole: TurnFeatures) -> int:
        """The pieces that the longest utterance leaves for the schema."""
        longest = np.bincount(whole.ages, [len(word) for word in whole.words]).max()
        return self.settings.max_length - int(longest) - _SPECIAL_PIECES


def _space(joins: JoinGraph, said: Sequence[Utterance]) -> ActionSpace:
    return ActionSpace(joins, list(said[::-1][:MAX_UTTERANCES]))


def _items(tokens: Sequence[int]) -> list[int]:
    return [token - FIRST_ITEM for token in tokens if token >= FIRST_ITEM]


def _written(query: Query | None, joins: JoinGraph) -> TokenQuery:
    try:
        return to_tokens(query, joins) if query else TokenQuery()
    except QueryError:
        return TokenQuery()


def _with_keys(whole: TurnFeatures, visible: np.ndarray, room: int) -> np.ndarray:
    """Add the keys between a sample's tables if they fit, so that its graph has the edges that a prediction sees."""
    shown = set(visible.tolist())
    keys = {key for pair in whole.foreign if all(whole.owners[end] in shown for end in pair) for key in pair}
    fits = sum(len(whole.names[item]) + len(whole.suffixes[item]) for item in shown | keys) <= room
    return np.array(sorted(shown | keys)) if fits else visible
