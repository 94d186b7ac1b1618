"""From a turn to its features. The featurizers of both stages extend this one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

from zoo.data.core.cache import remembered
from zoo.data.sql.examples import Conversation
from zoo.models.components.encoder import EncoderFeaturizer
from zoo.models.components.linking.schema import index_of
from zoo.models.sql.star.actions import ActionSpace, Utterance
from zoo.models.sql.star.features import KINDS, MAX_UTTERANCES, NO_STATE, OTHER_STATE, SHAPES, TABLE_KIND, TurnFeatures
from zoo.models.sql.star.inputs import Sampling
from zoo.models.sql.star.state import STAR_SLOT, State, schema_state, used_tables
from zoo.progress import track
from zoo.serving.chat import Context
from zoo.sql import tree
from zoo.sql.schema import Schema
from zoo.sql.tree import Query
from zoo.sql.values import parse_number
from zoo.text.words import split_words, stems

MAX_STATES = 383
MAX_WORD_PIECES = 8
MAX_NAME_PIECES = 16


@dataclass(frozen=True)
class LabelledTurn:
    """A training turn whose gold SQL could be read."""

    space: ActionSpace
    features: TurnFeatures
    query: Query


class TurnFeaturizer(EncoderFeaturizer):
    """What the featurizers of both stages share."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.type_words, self.max_length = settings["type_words"], settings["max_length"]
        self.sampling = Sampling(self.max_length, settings["schema_sample"], settings["state_noise"])

    def fit(self, examples: Sequence[Conversation]) -> None:
        """Fetch the tokenizer, and list the most frequent states."""
        described = self.describe(_texts(examples))
        states = remembered("states", examples, lambda: _frequent_states(examples))
        self.vocabulary = described | {"states": ["", "other", *states]}

    def fingerprint(self) -> str:
        """The settings that shape features."""
        return f"{type(self).__qualname__} {self.type_words} {self.max_length} {self.sampling.schema_sample}"

    @cached_property
    def _classes(self) -> dict[str, int]:
        return {state: index for index, state in enumerate(self.fitted["states"])}

    def read(self, context: Context) -> tuple[ActionSpace, TurnFeatures]:
        """The input of one turn, and the actions that point into it."""
        schema, index = context.database.schema, index_of(context.database)
        space = ActionSpace(index.joins, self._visible(context))
        first_column = 1 + len(schema.tables)
        state = schema_state(context.previous) if context.previous else {}
        kinds = ["star", *("table" for _ in schema.tables), *(column.kind for column in schema.columns)]
        labels = ["*", *(named.label for named in schema.items)]
        if self.type_words:
            labels[1:] = [f"{kind} {label}" for kind, label in zip(kinds[1:], labels[1:], strict=True)]
        links, offset = [], 0
        for utterance in space.utterances:
            found = sorted(index.link(utterance.words).items())
            links += [[offset + word, item, int(link)] for (word, item), link in found]
            offset += len(utterance.words)
        return space, TurnFeatures(
            names=[self.pieces(label)[:MAX_NAME_PIECES] for label in labels],
            states=[self.pieces(text)[:MAX_NAME_PIECES] if text else [] for text in _state_texts(state, schema)],
            kinds=[KINDS.index(kind) for kind in kinds],
            owners=[*range(first_column), *(1 + column.table for column in schema.columns)],
            primary=[first_column + c for c, column in enumerate(schema.columns) if column.primary],
            foreign=[[first_column + child, first_column + parent] for child, parent in schema.key_pairs],
            previous=_used_items(context.previous, schema) if context.previous else [],
            words=[self._word_pieces(word.text) for _, word in space.words],
            ages=[age for age, _ in space.words],
            shapes=[SHAPES.index(_shape(word.text)) for _, word in space.words],
            links=links,
        )

    def labelled_turns(self, example: Conversation) -> Iterator[LabelledTurn]:
        """The turns whose SQL can be read, each after the gold query of the turn before it."""
        schema, previous = example.database.schema, None
        for number, query in enumerate(_gold_queries(example), 1):
            if query is not None:
                utterances = tuple(turn.utterance for turn in example.turns[:number])
                space, features = self.read(Context(example.database, utterances, previous))
                features.used = _used_items(query, schema)
                features.slots = [
                    NO_STATE if kind == TABLE_KIND else self._classes.get(text, OTHER_STATE)
                    for kind, text in zip(features.kinds, _state_texts(schema_state(query), schema), strict=True)
                ]
                yield LabelledTurn(space, features, query)
            previous = query

    def _word_pieces(self, word: str) -> list[int]:
        return self.pieces(word.lower())[:MAX_WORD_PIECES]

    def _visible(self, context: Context) -> list[Utterance]:
        """The newest utterances that fit in half the input, and then the previous query's values that they lack."""
        room = self.max_length // 2
        visible: list[Utterance] = []
        for text in context.utterances[::-1][:MAX_UTTERANCES]:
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
            visible.append(self._fitting(lost, self.max_length // 8)[0])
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


def _gold_queries(example: Conversation) -> Iterator[Query | None]:
    return (turn.gold(example.database.schema) for turn in example.turns)


def _frequent_states(examples: Sequence[Conversation]) -> list[str]:
    counts = Counter(
        " ".join(keywords)
        for example in track(examples, "Listing schema states")
        for query in _gold_queries(example)
        for keywords in (schema_state(query).values() if query else ())
    )
    return [state for state, _ in counts.most_common(MAX_STATES - 1)]


def _texts(examples: Sequence[Conversation]) -> Iterator[str]:
    yield " ".join([*KINDS, "select where group by having order ascending descending limit nested not null is"])
    yield " ".join([*get_args(tree.Aggregate), *get_args(tree.Operator), *get_args(tree.SetOperator), "or"])
    for example in examples:
        yield from (turn.utterance for turn in example.turns)
        yield from (named.label for named in example.database.schema.items)


def _state_texts(state: State, schema: Schema) -> list[str]:
    slots = [STAR_SLOT, *(None for _ in schema.tables), *range(len(schema.columns))]
    return ["" if slot is None else " ".join(state.get(slot, ())) for slot in slots]


def _used_items(query: Query, schema: Schema) -> list[int]:
    first_column = 1 + len(schema.tables)
    columns = {first_column + column.id for block in tree.blocks(query) for column in tree.columns(block)}
    return sorted(
        columns | {1 + table for table in used_tables(query)} | ({0} if STAR_SLOT in schema_state(query) else set())
    )


def _shape(word: str) -> str:
    number = parse_number(word)
    if number is not None:
        return "year" if isinstance(number, int) and 1500 <= number <= 2100 else "number"
    if not word[-1].isalnum():
        return "mark"
    return "upper" if word.isupper() else "capital" if word[0].isupper() else "lower"
