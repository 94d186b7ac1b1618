"""A question and some facts as one input: word pieces, and where each fact, cell and operand stands in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from zoo.models.components.linking.facts import Fact
from zoo.models.components.linking.overlap import Query, is_small
from zoo.models.components.linking.phrases import Phrase
from zoo.models.components.programs.feature_embeddings import WORD_FEATURES, Role, WordFeaturizer, years_of
from zoo.models.components.programs.standings import standings
from zoo.models.layers.pretrained import Pieces
from zoo.programs.execution import literal_value
from zoo.text.mentions import Mention

PIECES_PER_WORD = 16
NUMBER, BARE, ROW_NAME = range(3)
NO_WORD, LATER_WORD, FIRST_WORD = range(3)
"""What a piece opens, of the words that an answer can quote."""

_THE, _OF, _IS, _BAR = GLUE = tuple(Phrase(text, (Mention(text),)) for text in ("the", "of", "is", ";"))
_featurizer_of = lru_cache(maxsize=1)(WordFeaturizer)  # A retriever of pairs lays one query out many times.
_SEPARATOR = Phrase("", (Mention(""),))


@dataclass
class Input:
    """What the network reads. A span is two numbers, its start and its end, and an absent one is 0, 0.

    `asked` is the place of the separator after the question. `word_features` has a byte per piece and feature, or none.
    A fact has two spans, its name and its body. A cell has four: its sentence, row name, column name and value.
    A pointer has its kind, three spans (itself, its row's name, its column's name), and then its line, column,
    year, rank by size, and order. `openings` has a byte per piece. A cell's `standings` start with the pieces from
    which its row and its column are quoted. A column's is its year, if it has one.
    """

    pieces: list[int] = field(default_factory=list)
    asked: int = 0
    word_features: bytes = b""
    facts: list[list[int]] = field(default_factory=list)
    cells: list[list[int]] = field(default_factory=list)
    pointers: list[list[int]] = field(default_factory=list)
    openings: bytes = b""
    standings: list[list[int]] = field(default_factory=list)


class Part(NamedTuple):
    """A stretch of the input. One from a table has a column, which for a name of a row is 0."""

    role: Role
    phrase: Phrase
    fact: Fact | None = None
    column: int = 0


class Pointer(NamedTuple):
    """Something on the page that a program can use: a number, or a row's name, which has no value."""

    operand: str
    value: float | None
    part: Part


@dataclass
class Reading:
    """An input, and what each of its facts, cells and pointers stands for.

    `words` are those that can be quoted, by their first piece: each one's part, and its place in that part's phrase.
    """

    input: Input
    facts: list[Fact]
    cells: list[Part]
    pointers: list[Pointer]
    words: dict[int, tuple[Part, int]]
    question: Phrase


class Layout:
    """The paper writes "the ROW of COLUMN is VALUE" for each cell.

    The `compact` form writes a header once and each row as its name and values, with one piece for an amount.
    """

    def __init__(self, pieces: Pieces, compact: bool, marks: bool, max_length: int) -> None:
        self.pieces = pieces
        self.compact = compact
        self.marks = marks
        self.max_length = max_length

    def read(self, query: Query, facts: Sequence[Fact]) -> Reading:
        """The question and the facts in reading order, less any that do not fit after those given before them."""
        kept = list(facts)
        if self.length(query, kept) > self.max_length:
            kept = []
            for fact in facts:
                if self.length(query, [*kept, fact]) <= self.max_length:
                    kept.append(fact)
        kept.sort(key=lambda fact: fact.place)
        return _Writer(self, query).write(self._parts(query, kept), kept)

    def length(self, query: Query, facts: Sequence[Fact]) -> int:
        """The number of pieces that these would take."""
        parts = self._parts(query, sorted(facts, key=lambda fact: fact.place))
        return 1 + sum(len(self.spell(word, part.role)) for part in parts for word in part.phrase.words)

    def spell(self, word: Mention, role: Role) -> list[int]:
        """A word's pieces."""
        text = word.text
        if self.compact and word.year:
            text = str(word.year)
        elif self.compact and word.literal and (role == Role.VALUE or not is_small(word)):
            text = "%" if word.literal.endswith("%") else "100"
        return self.pieces(text)[:PIECES_PER_WORD] if text else [self.pieces.sep]

    def _parts(self, query: Query, facts: list[Fact]) -> Iterator[Part]:
        end = Part(Role.GLUE, _SEPARATOR)
        yield from (Part(Role.QUESTION, query.question), end)
        for before, fact, after in zip([None, *facts], facts, [*facts[1:], None], strict=False):
            if (row := fact.row) is None:
                yield from (Part(Role.SENTENCE, fact.phrase, fact), end)
                continue
            name, corner = Part(Role.ROW, fact.phrase, fact), Part(Role.CORNER, row.header[0], fact)
            earlier = before.row if before else None
            if not self.compact:
                yield from [corner] if earlier is not row else []
                yield from [] if fact.columns else [name, end]
                for column in fact.columns:
                    the, of, is_ = (Part(Role.GLUE, word) for word in (_THE, _OF, _IS))
                    yield from (the, name, of, Part(Role.COLUMN, row.header[column], fact, column), is_)
                    yield from (Part(Role.VALUE, row.cells[column], fact, column), end)
                continue
            if earlier is None or earlier.table != row.table:
                yield corner
                same_table = (other for other in facts if other.row and other.row.table == row.table)
                for column in sorted({column for other in same_table for column in other.columns}):
                    yield from (Part(Role.GLUE, _BAR), Part(Role.COLUMN, row.header[column], fact, column))
                yield end
            if row.number:
                yield from [name] if earlier is not row else []
                yield from (Part(Role.VALUE, row.cells[column], fact, column) for column in fact.columns)
                yield from [end] if after is None or after.row is not row else []


class _Writer:
    def __init__(self, layout: Layout, query: Query) -> None:
        self.layout = layout
        self.featurizer = _featurizer_of(query) if layout.marks else None
        self.input = Input([layout.pieces.cls])
        self.word_features = bytearray(WORD_FEATURES)
        self.spans: dict[Phrase, list[int]] = {}
        self.cells: list[Part] = []
        self.pointers: list[Pointer] = []
        self.words: dict[int, tuple[Part, int]] = {}
        self.quoted_at: dict[Phrase, int] = {}
        self.openings = bytearray(1)
        self.query = query

    def write(self, parts: Iterator[Part], facts: list[Fact]) -> Reading:
        written, opened = self.input, 0
        for part in parts:
            start, names = len(written.pieces), self._names(part)
            self._put(part, names)
            end = len(written.pieces)
            opened = start if part.phrase is _THE or self.layout.compact else opened
            if part.role == Role.QUESTION:
                written.asked = end
            elif part.role == Role.VALUE:
                self.cells.append(part)
                written.cells.append([opened, end, *names, start, end])
                written.standings.append(self._standings(part))
        written.facts = [self._extent(fact) for fact in facts]
        written.word_features = bytes(self.word_features) if self.featurizer else b""
        written.openings = bytes(self.openings)
        sizes = sorted({abs(pointer.value or 0) for pointer in self.pointers})
        for numbers, pointer in zip(written.pointers, self.pointers, strict=True):
            numbers[-2] = sizes.index(abs(pointer.value or 0))
        return Reading(written, facts, self.cells, self.pointers, self.words, self.query.question)

    def _standings(self, part: Part) -> list[int]:
        row = part.fact and part.fact.row
        assert row
        names = row.cells[0], row.header[part.column]
        return [*(self.quoted_at.get(name, 0) for name in names), *standings(self.query, row, part.column)]

    def _names(self, part: Part) -> list[int]:
        """The spans of a value's row name and column name."""
        if part.role != Role.VALUE or not part.fact or not (row := part.fact.row):
            return [0] * 4
        return [*self.spans[row.cells[0]], *self.spans[row.header[part.column]]]

    def _put(self, part: Part, names: list[int]) -> None:
        pieces, first = self.input.pieces, len(self.input.pieces)
        words, where = part.phrase.words, (part.phrase, part.role, part.fact, part.column)
        features = self.featurizer(*where) if self.featurizer else [b""] * len(words)
        quotable, opening = set() if part.role in (Role.GLUE, Role.QUESTION) else part.phrase.quotable, FIRST_WORD
        for place, (word, levels, year) in enumerate(zip(words, features, years_of(*where), strict=True)):
            start = len(pieces)
            pieces += self.layout.spell(word, part.role)
            self.word_features += levels * (len(pieces) - start)
            self.openings += bytes(len(pieces) - start)
            if place in quotable:
                if opening == FIRST_WORD or (word.year and part.role == Role.COLUMN):
                    self.quoted_at[part.phrase] = start
                self.words[start], self.openings[start], opening = (part, place), opening, LATER_WORD
            for kind, operand in enumerate(dict.fromkeys((word.literal, word.bare)) if word.literal else ()):
                self._point(Pointer(operand, literal_value(operand), part), [kind, start, len(pieces), *names], year)
        self.spans[part.phrase] = span = [first, len(pieces)]
        if part.role == Role.ROW and part.fact and (row := part.fact.row) and row.numbers and part.phrase.words:
            self._point(Pointer(row.operand, None, part), [ROW_NAME, *span, *span, 0, 0], part.phrase.year)

    def _point(self, pointer: Pointer, spans: list[int], year: int) -> None:
        role, _, fact, column = pointer.part
        known = self.input.pointers
        line = 0 if fact is None or role in (Role.CORNER, Role.COLUMN) else fact.place + 2
        order = known[-1][-1] + (spans[0] == NUMBER) if known else 0
        known.append([*spans, line, column, year, 0, order])
        self.pointers.append(pointer)

    def _extent(self, fact: Fact) -> list[int]:
        name, *cells = (self.spans[phrase] for phrase in fact.phrases)
        return [*name, cells[0][0], cells[-1][1]] if cells else [*name, 0, 0]
