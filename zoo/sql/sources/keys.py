"""The keys that a database does not declare, inferred from its names and its values."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice, product
from operator import itemgetter
from typing import Any, Protocol

from zoo.progress import log
from zoo.sql.execution import MAX_SCANNED_ROWS, Result, rows_or_none
from zoo.sql.schema import ForeignKey, Schema, Table, own_name
from zoo.text.dates import sample_iso_date
from zoo.text.words import readable, singular, stem, stems

MAX_CANDIDATES = 16
"""The most columns that are kept for one value. One that more columns have says little about which it belongs to."""
SAMPLE = 200
SECONDS = 2.0
NAMED_SHARE = 0.5
"""Where the names agree, this share of a column's values must be in the other's. Exports have orphans."""
UNNAMED_SHARE = 0.9
FEWEST_UNNAMED = 3
KEYS_SHOWN = 8

_KEY_WORDS = {stem(word) for word in "id key code no nr num number ref sku uuid pk fk".split()}  # noqa: SIM905
_GLUED_ID = re.compile(r"(?<=[a-z]{3})id$")
_TABLE_WORDS = {"tbl", "dim", "fact", "list", "data", "master", "export", "info"}

Words = tuple[str, ...]


class Queryable(Protocol):
    """The part of a Database that the inference reads."""

    name: str
    schema: Schema

    @property
    def has_rows(self) -> bool: ...
    def run(self, sql: str, parameters: Sequence[Any], *, seconds: float, max_rows: int) -> Result: ...
    def cells(self, column: int) -> tuple[str, ...]: ...
    def numbers(self, column: int) -> tuple[int | float, ...]: ...
    def column_sql(self, column: int, rows: int = ...) -> str: ...


def with_inferred_keys(database: Queryable) -> Schema:
    """The schema with a foreign key wherever one is evident, and a primary key for tables that lack one."""
    schema, inference = database.schema, _Inference(database)
    pairs = inference.pairs() if len(schema.tables) > 1 else []
    if pairs:
        shown = [" = ".join(map(schema.full_name, pair)) for pair in pairs[:KEYS_SHOWN]]
        more = f", and {len(pairs) - KEYS_SHOWN} more" if len(pairs) > KEYS_SHOWN else ""
        log.info(f"{database.name}: took these for joins: {', '.join(shown)}{more}.")
    primary = inference.primary_keys({parent for _, parent in pairs})
    columns = tuple(replace(old, primary=True) if c in primary else old for c, old in enumerate(schema.columns))
    return replace(schema, columns=columns, foreign_keys=(*schema.foreign_keys, *(ForeignKey((p,)) for p in pairs)))


class _ValueIndex:
    """For each value in some samples, the first few columns that have it."""

    def __init__(self, samples: Iterable[Iterable[Hashable]]) -> None:
        self._columns: dict[Hashable, list[int]] = {value: [] for sample in samples for value in sample}

    def add(self, column: int, values: Iterable[Hashable]) -> None:
        """Note a column's values."""
        for value in self._columns.keys() & values:
            if len(self._columns[value]) < MAX_CANDIDATES:
                self._columns[value].append(column)

    def crowded(self, values: Iterable[Hashable]) -> bool:
        """Whether half the places of any of these values are taken."""
        return any(2 * len(self._columns[value]) >= MAX_CANDIDATES for value in self._columns.keys() & values)

    def columns_with(self, sample: Iterable[Hashable], enough: float) -> list[int]:
        """A few columns that have `enough` of a sample's values, those with the most first."""
        counts = Counter(column for value in sample for column in self._columns[value])
        return [column for column, count in counts.most_common(MAX_CANDIDATES) if count >= enough]


def _match_key(cell: Hashable) -> Hashable:
    """What a cell shares with all that SQLite could find equal to it, under any affinity or collation."""
    if not isinstance(cell, str):
        return cell
    for number in (int, float) if cell[-1:].isdigit() else ():
        with suppress(ValueError):
            return number(cell)
    return cell.lower().rstrip()


def _title(table: Table) -> Words:
    label = table.label if own_name(table) == table.name else readable(own_name(table))
    return tuple(word for word in stems(label) if word not in _TABLE_WORDS and not word.isdigit())


def _abbreviates(short: str, word: str) -> bool:
    letters = iter(word)
    return short[:3] == word[:3] and all(letter in letters for letter in short)


class _Inference:
    def __init__(self, database: Queryable) -> None:
        self.database, self.schema = database, database.schema
        self.words = [stems(_GLUED_ID.sub(" id", column.label)) for column in self.schema.columns]
        self.owners = [column.table for column in self.schema.columns]
        self.declared = [self.schema.primary_key(table) for table in range(len(self.schema.tables))]
        by_title: dict[str, list[int]] = defaultdict(list)
        self.last_words: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for index, title in enumerate(map(_title, self.schema.tables)):
            by_title["".join(title)].append(index)
            for word in title[-1:]:
                self.last_words[word[:3]].append((index, word))
        self.tables_by_title = {title: frozenset(tables) for title, tables in by_title.items()}
        self.unique, self.sample = cache(self._unique), cache(self._sample)
        self.named, self.by_namespace = cache(self._tables_named), cache(self._by_namespace)

    def pairs(self) -> list[tuple[int, int]]:
        """(child, parent) columns. Two tables are joined by the strongest evidence that they have, and by no weaker."""
        found: dict[int, int] = {}
        known, joined = self.schema.key_pairs, set[frozenset[int]]()
        taken = {child for child, _ in known}
        for candidates, share in (
            (self._named_after_table(), NAMED_SHARE),
            (self._named_alike(), NAMED_SHARE),
            (self._sharing_texts(), UNNAMED_SHARE),
            (self._sharing_numbers(), UNNAMED_SHARE),
        ):
            for child, parent in candidates:
                tables = frozenset((self.owners[child], self.owners[parent]))
                fresh = child not in taken and child not in found and found.get(parent) != child
                if fresh and len(tables) == 2 and tables not in joined and self._refers(child, parent, share):
                    found[child] = parent
            joined = {frozenset(self.owners[column] for column in pair) for pair in (*known, *found.items())}
        return list(found.items())

    def primary_keys(self, parents: set[int]) -> set[int]:
        """For a table without one: its own unique identifier, or else a column that another refers to."""
        keys = set()
        for table in range(len(self.schema.tables)):
            if not self.declared[table]:
                columns = self.schema.columns_of(table)
                likely = [*filter(self._identifies, columns), *sorted(parents.intersection(columns))]
                keys |= {next((column for column in likely if self.unique(column)), -1)}
        return keys

    def _subject(self, column: int) -> Words:
        """What a column's name is about: `customer` for `customer_id`."""
        return tuple(word for word in self.words[column] if word not in _KEY_WORDS)

    def _is_code(self, column: int) -> bool:
        return self._subject(column) != self.words[column]

    def _tables_meant(self, column: int) -> frozenset[int]:
        """The tables that a column is named after: those of its own namespace, if that has any."""
        tables = self.named(self._subject(column))
        return self.by_namespace(tables).get(self.schema.tables[self.owners[column]].namespace, tables)

    def _by_namespace(self, tables: frozenset[int]) -> dict[str, frozenset[int]]:
        parts = defaultdict(list)
        for table in tables:
            parts[self.schema.tables[table].namespace].append(table)
        return {namespace: frozenset(part) for namespace, part in parts.items()}

    def _tables_named(self, subject: Words) -> frozenset[int]:
        """Those with the longest name that a subject ends in, or else that it shortens, as `cust` does."""
        for start in range(len(subject)):
            if named := self.tables_by_title.get("".join(subject[start:])):
                return named
        short = subject[0] if len(subject) == 1 and len(subject[0]) >= 3 else ""
        return frozenset(table for table, word in self.last_words.get(short[:3], ()) if _abbreviates(short, word))

    def _identifies(self, column: int) -> bool:
        """Whether its name says that it is its own table's key, as `id` or `customer_no` in `customers` does."""
        return self._is_code(column) and (
            not self._subject(column) or self.owners[column] in self._tables_meant(column)
        )

    def _is_quantity(self, column: int) -> bool:
        """Whether numbers under a table's name are no keys, as in `players`, `num_employees` or `sort_order`."""
        words = self.words[column]
        if self.schema.columns[column].kind != "number" or words[-1] in _KEY_WORDS:
            return False
        last = self.schema.columns[column].label.split()[-1]
        return words[0] != "id" and (len(words) > 1 or singular(last) != last)

    def _named_after_table(self) -> Iterator[tuple[int, int]]:
        """`customer_id`, `billing_customer_id` or `cust_no`, beside a table `customers`."""
        groups = defaultdict(list)
        for child, words in enumerate(self.words):
            if words and not self._is_quantity(child):
                tables = self._tables_meant(child)
                groups[tables, words if len(tables) <= MAX_CANDIDATES else ()].append(child)
        pairs: list[tuple[int, int]] = []
        for (tables, words), children in groups.items():
            parents = [parent for table in sorted(tables) for parent in self._keys_of(table, words)]
            pairs += (
                self._shortlisted(children, parents) if len(tables) > MAX_CANDIDATES else product(children, parents)
            )
        yield from sorted(pairs, key=itemgetter(0))

    def _keys_of(self, table: int, words: Words) -> list[int]:
        """The columns that one with these words could refer to, the likeliest first."""
        columns = self.schema.columns_of(table)
        parents = [c for c in columns if self.words[c] == words and self._is_code(c)]
        parents += [*self.declared[table], *filter(self._identifies, columns)]
        parents += [c for c in columns if self.database.has_rows and self.schema.columns[c].kind == "text"]
        return list(dict.fromkeys(parents))

    def _named_alike(self) -> Iterator[tuple[int, int]]:
        """`sku` or `account_no` in two tables. Every table has its own `id`, and a shared `price` is no key."""
        by_name = defaultdict(list)
        for column, words in enumerate(self.words):
            by_name[words].append(column)
        for words, columns in by_name.items():
            if len(columns) > 1 and words not in (("id",), (stem("code"),), ("key",), ("no",)):
                parents = [c for c in columns if self._is_code(c) or self.schema.columns[c].primary]
                parents.sort(key=lambda c: (not self._identifies(c), not self.schema.columns[c].primary))
                yield from self._shortlisted(columns, parents)

    def _shortlisted(self, children: Sequence[int], parents: Sequence[int]) -> list[tuple[int, int]]:
        """The pairs to try, in the order of the parents. Of many parents, a child gets a few that hold its values."""
        if len(parents) <= MAX_CANDIDATES:
            return [(child, parent) for parent in parents for child in children]
        ranks = {parent: rank for rank, parent in enumerate(filter(self.unique, parents))}
        samples = {child: [_match_key(cell) for cell in self.sample(child)] for child in children if ranks}
        index = _ValueIndex(samples.values())
        partly_read = []
        for parent in ranks:
            cells = self._rows(f"SELECT cell FROM {self.database.column_sql(parent)}", most=MAX_SCANNED_ROWS)
            index.add(parent, (_match_key(cell) for (cell,) in cells))
            if len(cells) == MAX_SCANNED_ROWS:
                partly_read.append(parent)
        pairs = []
        for child, sample in samples.items():
            likely = chain(index.columns_with(sample, NAMED_SHARE * len(sample)), partly_read) if sample else ranks
            pairs += [(child, parent) for parent in islice(likely, MAX_CANDIDATES)]
        return sorted(pairs, key=lambda pair: ranks[pair[1]])

    def _sharing_texts(self) -> Iterator[tuple[int, int]]:
        """Columns of text under any names, where nearly all of one's values are in the other."""
        texts = {c: self.database.cells(c) for c, column in enumerate(self.schema.columns) if column.kind == "text"}
        yield from self._sharing({column: cells for column, cells in texts.items() if not sample_iso_date(cells)})

    def _sharing_numbers(self) -> Iterator[tuple[int, int]]:
        """The same for codes that are numbers. Small ones would match wherever two tables count from 1."""
        codes = (c for c, column in enumerate(self.schema.columns) if column.kind == "number" and self._is_code(c))
        numbers = {column: self.database.numbers(column) for column in codes}
        shared = self._sharing({column: cells for column, cells in numbers.items() if min(cells, default=0) > 100})
        yield from ((child, parent) for child, parent in shared if not self._identifies(child))

    def _sharing(self, values: dict[int, tuple[Any, ...]]) -> Iterator[tuple[int, int]]:
        index = _ValueIndex(cells[:SAMPLE] for cells in values.values())
        for column, cells in values.items():
            # A column that repeats its values is no parent, and must not take the last place of one.
            if not index.crowded(cells) or self.unique(column):
                index.add(column, cells)
        for child, cells in values.items():
            enough = max(UNNAMED_SHARE * len(cells[:SAMPLE]), FEWEST_UNNAMED)
            yield from ((child, parent) for parent in sorted(index.columns_with(cells[:SAMPLE], enough)))

    def _refers(self, child: int, parent: int, share: float) -> bool:
        """The parent must be unique and hold enough of the child's values. Without any values, the names decide."""
        if not self.unique(parent):
            return False
        if not (sample := self.sample(child)):
            kinds = {self.schema.columns[column].kind for column in (child, parent)}
            return kinds != {"text", "number"} and (self._is_code(parent) or self.schema.columns[parent].primary)
        whole, placeholders = self.database.column_sql(parent, -1), ", ".join("?" * len(sample))
        found = self._rows(f"SELECT DISTINCT cell FROM {whole} WHERE cell IN ({placeholders})", sample)
        return len(found) >= share * len(sample)

    def _sample(self, column: int) -> list[Any]:
        distinct = f"SELECT DISTINCT cell FROM {self.database.column_sql(column)} WHERE cell IS NOT NULL"
        return [cell for (cell,) in self._rows(distinct)]

    def _unique(self, column: int) -> bool:
        if self.declared[self.owners[column]] == [column]:
            return True
        counting = f"SELECT COUNT(cell), COUNT(DISTINCT cell) FROM {self.database.column_sql(column, MAX_SCANNED_ROWS)}"
        ((cells, distinct),) = self._rows(counting) or [(1, 0)]
        return cells == distinct if cells else self._identifies(column)

    def _rows(self, sql: str, parameters: Sequence[Any] = (), most: int = SAMPLE) -> list[tuple[Any, ...]]:
        return rows_or_none(self.database.run, sql, parameters, seconds=SECONDS, max_rows=most) or []
