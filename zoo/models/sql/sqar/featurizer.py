"""From examples to SQAR's features, and to the entries of its index."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from zoo.data.sql.examples import Conversation
from zoo.errors import DataError, QueryError
from zoo.models.components.encoder import EncoderFeaturizer
from zoo.models.sql.sqar.batches import Batch, Pool, drawn_batch, reordered, training_batch
from zoo.models.sql.sqar.inputs import ELEMENTS, Layout
from zoo.models.sql.sqar.labels import Labelled, label, pattern_id
from zoo.models.sql.sqar.reading import Question, Reading, read
from zoo.models.sql.sqar.swaps import swapped
from zoo.progress import track
from zoo.sql.database import Database
from zoo.sql.parsing import parse_sql
from zoo.sql.patterns import Form, form_of
from zoo.sql.tree import ColumnRef, Item

KEPT_PER_PATTERN = 10
_SECOND_SIGN = r"(?<=[^\s\p{L}\p{N}])[^\s\p{L}\p{N}]"
LANGUAGE = (
    "SQAR selects one column of one table, with an optional aggregate, "
    "and compares up to four different columns by =, > or <, joined by AND."
)


class TextFeaturizer(EncoderFeaturizer):
    """What the featurizers of both stages share."""

    def describe(self, texts: Iterable[str]) -> dict[str, Any]:
        """A value is cut from the question by its pieces, so no piece may hold two signs, as RoBERTa's `)?` does."""
        vocabulary = super().describe(texts)
        splitter = vocabulary["tokenizer"]["pre_tokenizer"]
        if splitter and splitter["type"] == "ByteLevel" and not splitter["add_prefix_space"]:
            signs = {"type": "Split", "pattern": {"Regex": _SECOND_SIGN}, "behavior": "Isolated", "invert": False}
            vocabulary["tokenizer"]["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [signs, splitter]}
        return vocabulary

    @cached_property
    def layout(self) -> Layout:
        """The form of the input."""
        return Layout(self.pieces, self.settings["elements"], self.settings.get("packed_headers", False))


class QuestionFeaturizer(TextFeaturizer):
    """The featurizer of the last stage. A conversation counts by its first turn, since SQAR reads no history."""

    features: type = Labelled
    swaps = 0
    """How many swapped copies each training question gets."""

    def fit(self, examples: Sequence[Conversation]) -> None:
        """Fetch the tokenizer."""
        self.vocabulary = self.describe(_texts(examples))

    def fingerprint(self) -> str:
        """The settings that shape features."""
        shaping = [self.settings[name] for name in ("elements", "packed_headers", "max_length", "types", "cells")]
        return f"{type(self).__qualname__} {shaping} {self.swaps}"

    def read(self, text: str, database: Database, table: int) -> Question:
        """A question about one table."""
        known = {name: self.settings[name] for name in ("types", "cells")}
        return read(text, database, table, self.layout.pieces, **known)

    def fits(self, question: Question) -> bool:
        """Whether the encoder can read all of a question and its headers."""
        return bool(question.offsets) and self.layout.length(question.reading) <= self.settings["max_length"]

    def encode(self, example: Conversation) -> list[Labelled]:
        """The question itself, then its swapped copies."""
        if (form := _form(example)) is None or not self.fits(question := self._first(example, form)):
            return []
        if (own := label(key := _key(example), question, form)) is None:
            return []
        rng, copies = random.Random(key), [own]
        for _ in range(self.swaps):
            text, other = swapped(question, form, rng)
            copy = self.read(text, example.database, example.database.schema.columns[form.column].table)
            copies.append((self.fits(copy) and label(key, copy, other)) or own)
        return copies

    def left_out(self, example: Conversation, encoded: Sequence[Labelled]) -> int:
        """All turns but the first, and that one too if it has no features."""
        return len(example.turns) - bool(encoded)

    def bucket(self, features: Labelled) -> int:
        """The input's length."""
        return features.reading.length

    def collate(self, features: Sequence[Labelled], rng: np.random.Generator) -> Batch:
        """Hide some questions' cells, and draw what the retriever contrasts them with."""
        settings, drawn = self.settings, None
        hidden = rng.random(len(features)) < settings["hide_cells"]
        golds = [
            replace(gold, reading=gold.reading.without_cells()) if hide else gold
            for gold, hide in zip(features, hidden, strict=True)
        ]
        if settings["values_first"]:
            golds = [reordered(gold, rng) for gold in golds]
        if not settings["in_batch"]:
            entries = (self._pool.draw(gold, settings["negatives"], rng) for gold in golds)
            others = [[self.reading_of(each) if each else None for each in some] for some in entries]
            drawn = drawn_batch(self.layout, [gold.reading for gold in golds], others)
        return training_batch(self.layout, golds, settings["values_first"], drawn)

    @property
    def stored(self) -> list[dict[str, Any]]:
        """The index's entries. Each keeps its reading, so that new weights can encode it again without its table."""
        return self.fitted.get("examples", [])

    def store(self, entries: Sequence[dict[str, Any]]) -> int:
        """Add entries, and say how many are new. A known one is replaced where it stands."""
        before = len(self.stored)
        unique = {each["key"]: each for each in (*self.stored, *entries)}
        self.vocabulary = self.fitted | {"examples": list(unique.values())}
        vars(self).pop("_pool", None)
        return len(unique) - before

    def reading_of(self, entry: dict[str, Any]) -> Reading:
        """An entry's input, less what the present settings hide."""
        hidden = [field for field, name in (("cells", "cells"), ("numeric", "types")) if not self.settings[name]]
        return Reading(**entry["reading"] | {field: [] for field in hidden})

    def entry(self, example: Conversation) -> dict[str, Any]:
        """An example as the index keeps it. Raises DataError if it cannot be kept."""
        if (form := _form(example)) is None:
            raise DataError(f"The SQL of {example.id} cannot be used. {_objection(example)}")
        if not self.fits(question := self._first(example, form)):
            raise DataError(f"The question of {example.id} is empty, or with its table's headers too long to be read.")
        facts = {"key": _key(example), "id": example.id, "question": question.text, "pattern": pattern_id(form)}
        return facts | {"reading": vars(question.reading)}

    def remember(self, examples: Sequence[Conversation]) -> None:
        """Store the training examples: past `index_size` a sample, and a few of each rare pattern. Set `swaps`."""
        patterns = [(example, form.pattern) for example in examples if (form := _form(example))]
        if not patterns:
            raise DataError(f"No training example has a query that SQAR can write. {LANGUAGE}")
        self.swaps = max(self.settings["swap_to"] // len(patterns) - 1, 0)
        size, counts, entries = self.settings["index_size"] or len(patterns), Counter[Any](), []
        for place, (example, pattern) in enumerate(track(sorted(patterns, key=lambda p: _key(p[0])), "Indexing")):
            if place < size or counts[pattern] < KEPT_PER_PATTERN:
                try:
                    entries.append(self.entry(example))
                except DataError:
                    continue  # Training reports how many examples it leaves out.
                counts[pattern] += 1
        self.store(entries)

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self.stored)

    def _first(self, example: Conversation, form: Form) -> Question:
        table = example.database.schema.columns[form.column].table
        return self.read(example.turns[0].utterance, example.database, table)


def _form(example: Conversation) -> Form | None:
    """The first turn's query, if SQAR can write it. COUNT(*) is taken as the count of the table's first column."""
    schema = example.database.schema
    query = example.turns[0].gold(schema)
    if query and query.tables and query.select == (Item(None, "count"),):
        query = replace(query, select=(Item(ColumnRef(schema.columns_of(query.tables[0].table)[0]), "count"),))
    form = form_of(query, schema)
    return form if form and len({each.column for each in form.filters}) == len(form.filters) else None


def _objection(example: Conversation) -> str:
    try:
        parse_sql(example.turns[0].sql or "", example.database.schema)
    except QueryError as error:
        return str(error)
    return LANGUAGE


def _key(example: Conversation) -> str:
    """The same for the same question and query, wherever they come from. Its order is as good as random."""
    turn = example.turns[0]
    return hashlib.sha256(ascii((example.database.name, turn.utterance, turn.sql)).encode()).hexdigest()[:16]


def _texts(examples: Sequence[Conversation]) -> Iterator[str]:
    yield from ELEMENTS
    for example in examples:
        yield example.turns[0].utterance
        yield from (column.label for column in example.database.schema.columns)
