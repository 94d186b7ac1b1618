"""Links from the words of an utterance to the tables and columns that they name, or whose cells hold them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from threading import Lock
from weakref import WeakKeyDictionary

from zoo.progress import track
from zoo.sql.database import Database
from zoo.sql.joins import JoinGraph
from zoo.sql.schema import Schema
from zoo.sql.tree import Query, blocks
from zoo.text.words import PREFIX, STOP_WORDS, Word, readable, stem, stems

LONGEST_PHRASE = 8


class Link(IntEnum):
    """How a word meets a schema item. Where several hold, the highest counts."""

    PART_OF_CELL = 1
    PART_OF_NAME = 2
    WHOLE_CELL = 3
    WHOLE_NAME = 4


class SchemaIndex:
    """One database's names and cells by their stems. Items are numbered `*`, the tables, the columns."""

    def __init__(self, database: Database) -> None:
        schema = database.schema
        self.joins = JoinGraph(schema)
        self._phrases: dict[tuple[str, ...], dict[int, Link]] = defaultdict(dict)
        self._name_words: dict[str, set[int]] = defaultdict(set)
        self._cell_words: dict[str, set[int]] = defaultdict(set)
        for column in track(range(len(schema.columns)), f"Reading the cells of {database.name}"):
            item = 1 + len(schema.tables) + column
            for words in map(stems, database.cells(column)):
                self._phrases[words][item] = Link.WHOLE_CELL
                for word in words:
                    self._cell_words[word].add(item)
        for item, named in enumerate(schema.items, 1):
            for words in (stems(named.label), stems(readable(named.name))):
                self._phrases[words][item] = Link.WHOLE_NAME
                for word in words:
                    self._name_words[word[:PREFIX]].add(item)

    def links(self, utterances: Iterable[Sequence[Word]]) -> list[list[int]]:
        """Each word, item and `Link`, with the words numbered through all the utterances."""
        links, offset = [], 0
        for words in utterances:
            links += [[offset + word, item, int(link)] for (word, item), link in sorted(self.link(words).items())]
            offset += len(words)
        return links

    def link(self, utterance: Sequence[Word]) -> dict[tuple[int, int], Link]:
        """The link of each (word, item) pair that has one."""
        words = [(i, word.text) for i, word in enumerate(utterance) if word.text[-1].isalnum()]
        keys = [stem(text) for _, text in words]
        # A capital letter inside a sentence makes a name of a stop word, as in "vitamin A".
        telling = [text.lower() not in STOP_WORDS or (i > 0 and text.isupper() and text != "I") for i, text in words]
        links: dict[tuple[int, int], Link] = {}

        def note(first: int, last: int, item: int, link: Link) -> None:
            for position, _ in words[first:last]:
                links[position, item] = max(link, links.get((position, item), link))

        for first, key in enumerate(keys):
            if telling[first]:
                for item in self._cell_words.get(key, ()):
                    note(first, first + 1, item, Link.PART_OF_CELL)
                for item in self._name_words.get(key[:PREFIX], ()):
                    note(first, first + 1, item, Link.PART_OF_NAME)
            for last in range(first + 1, min(first + LONGEST_PHRASE, len(keys)) + 1):
                if any(telling[first:last]):
                    for item, link in self._phrases.get(tuple(keys[first:last]), {}).items():
                        note(first, last, item, link)
        return links


def hidden_views(schema: Schema, question: str, previous: Query | None = None) -> list[int]:
    """The views that the question does not name, nor the last query. They would draw a model from the tables."""
    views = [place for place, table in enumerate(schema.tables) if table.view]
    if len(views) in (0, len(schema.tables)):
        return []
    used = {source.table for block in blocks(previous) for source in block.tables} if previous else set()
    said = f" {' '.join(stems(question))} "
    return [
        view for view in views if view not in used and f" {' '.join(stems(schema.tables[view].label))} " not in said
    ]


_INDEXES: WeakKeyDictionary[Database, SchemaIndex] = WeakKeyDictionary()
_BUILDING = Lock()  # Threads that ask at once wait for one index, and do not each read every cell.


def index_of(database: Database) -> SchemaIndex:
    """A database's index, built once and kept for as long as the database is."""
    if database not in _INDEXES:
        with _BUILDING, database.connected():
            _INDEXES[database] = _INDEXES.get(database) or SchemaIndex(database)
    return _INDEXES[database]
