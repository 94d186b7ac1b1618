"""Inducing a synchronous grammar from questions with SQL: both sides of a pair get the same slots."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from zoo.sql import tree
from zoo.sql.schema import Column, Schema, Table
from zoo.sql.synthesis import english
from zoo.sql.synthesis.profile import Profile
from zoo.sql.tree import ColumnRef, Comparison, Condition, Item, Operand, Query, Source, Value
from zoo.sql.values import parse_number
from zoo.text.words import STOP_WORDS, readable, singular, split_words

DATABASES_PER_WITNESS = 30
"""A word outside the slots must be used with one database, and with one more for each so many that there are."""

SlotRole = Literal["key", "number", "date", "text"]
_ORDERED = ("<", "<=", ">", ">=", "between")
_SIGNS = ("=", "!=", "<", "<=", ">", ">=")


@dataclass(frozen=True)
class ColumnSlot:
    """A column of a table slot. A key may have to `identify` that table's rows, or to refer to a `parent` slot's."""

    table: int
    role: SlotRole
    identify: bool = False
    parent: int | None = None


@dataclass(frozen=True)
class ValueSlot:
    """A cell of a column slot, or without one a count. For LIKE, `form` has the wildcards, around a word or letter."""

    column: int | None
    form: str = "{}"
    letter: bool = False


@dataclass(frozen=True)
class Template:
    """A question and its query over the same slots.

    `question` is a format, with fields such as `{t0}`, `{c1}` and `{v0}`, and `{c1s}` for a plural. In `query`, each
    table, column and literal is the number of its slot, and FROM has no ON. `references` are (child, parent) tables.
    """

    question: str
    query: Query
    tables: int
    columns: tuple[ColumnSlot, ...]
    values: tuple[ValueSlot, ...]
    references: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Rule:
    """A pattern of SQL, such as `SELECT C0 WHERE C1 OP V`, and the templates that have it."""

    pattern: str
    templates: tuple[Template, ...]


def induce(pairs: Iterable[tuple[str, Query, Profile]], rules: int) -> list[Rule]:
    """So many rules, the commonest first, from questions that need no context.

    A template is dropped if it has a word that few databases are asked about with, since that belongs to a topic.
    """
    found: list[tuple[Template, set[str]]] = []
    witnesses: dict[str, set[Profile]] = defaultdict(set)
    for question, query, profile in pairs:
        if template := abstract(question, query, profile):
            found.append((template, words := _own_words(template.question)))
            for word in words:
                witnesses[word].add(profile)
    needed = 1 + len(set().union(*witnesses.values())) // DATABASES_PER_WITNESS
    by_pattern: dict[str, list[Template]] = defaultdict(list)
    for template, words in found:
        if all(len(witnesses[word]) >= needed for word in words):
            by_pattern[pattern_of(template.query)].append(template)
    commonest = sorted(by_pattern, key=lambda pattern: -len(by_pattern[pattern]))[:rules]
    return [Rule(pattern, tuple(dict.fromkeys(by_pattern[pattern]))) for pattern in commonest]


def abstract(question: str, query: Query, profile: Profile) -> Template | None:
    """The template of a pair. There is none unless the question has each value and each column that is no key."""
    schema, blocks = profile.schema, list(tree.blocks(query))
    if any(len({source.table for source in block.tables}) < len(block.tables) for block in blocks):
        return None  # The name of a table would not say which of its copies is meant.
    columns = list(dict.fromkeys(column.id for block in blocks for column in tree.columns(block)))
    tables = list(dict.fromkeys(source.table for block in blocks for source in block.tables))
    compared = {
        operand.value: test
        for block in blocks
        for test in tree.comparisons(block)
        for operand in test.operands
        if isinstance(operand, Value)
    }
    values = [_value_slot(literal, test, columns) for literal, test in compared.items()]

    text = _Question(question)
    if not all(text.take_value(literal, test, f"v{slot}") for slot, (literal, test) in enumerate(compared.items())):
        return None
    named_columns, named_tables = text.take_names(schema, columns, tables)
    roles = [_role(column, blocks, profile) for column in columns]
    with_values = {value.column for value in values}
    if any(c not in named_columns and (roles[s] != "key" or s in with_values) for s, c in enumerate(columns)):
        return None
    named_tables |= {schema.columns[column].table for column in named_columns}
    owners = {schema.columns[column].table for column in columns}
    if any(table not in named_tables and (table in owners or not _is_bridge(table, query, schema)) for table in tables):
        return None
    tables = [table for table in tables if table in named_tables]
    wording = text.format(tables)
    if _own_words(wording) & {word for table in schema.tables for word in _name_keys(table.label)}:
        return None

    slots = [_column_slot(column, role, tables, schema) for column, role in zip(columns, roles, strict=True)]
    if any(c not in named_columns and not s.identify and s.parent is None for c, s in zip(columns, slots, strict=True)):
        return None  # Nothing would say which key is meant.
    references = sorted((tables.index(a), tables.index(b)) for a, b in table_references(schema) if {a, b} <= {*tables})
    numbered = _numbered(query, tables, columns, list(compared))
    return Template(wording, numbered, len(tables), tuple(slots), tuple(values), tuple(references))


def table_references(schema: Schema) -> set[tuple[int, int]]:
    """The (child, parent) pairs of different tables that a key joins."""
    pairs = ((schema.columns[child].table, schema.columns[parent].table) for child, parent in schema.key_pairs)
    return {(child, parent) for child, parent in pairs if child != parent}


def parent_tables(column: int, schema: Schema) -> list[int]:
    """The tables that a column refers to."""
    return [schema.columns[parent].table for child, parent in schema.key_pairs if child == column]


def identifies(column: int, schema: Schema) -> bool:
    """Whether a column is its table's whole primary key."""
    return [c for c in schema.columns_of(schema.columns[column].table) if schema.columns[c].primary] == [column]


def role_of(column: int, profile: Profile) -> SlotRole | None:
    """The role of the slots that a column can fill."""
    role = profile.roles[column]
    return None if role == "other" else "text" if role == "category" else role


def pattern_of(query: Query) -> str:
    """A template's query without FROM and DISTINCT, and with slots for signs, directions and aggregates but COUNT."""
    clauses = {
        "SELECT": ", ".join(map(_item_pattern, query.select)),
        "FROM": query.subquery and f"({pattern_of(query.subquery)})",
        "WHERE": _condition_pattern(query.where),
        "GROUP BY": ", ".join(f"C{column.id}" for column in query.group_by),
        "HAVING": _condition_pattern(query.having),
        "ORDER BY": ", ".join(f"{_item_pattern(key.item)} DIR" for key in query.order_by),
        "LIMIT": query.limit is not None and "N",
    }
    if query.compound:
        clauses[query.compound[0].upper()] = pattern_of(query.compound[1])
    return " ".join(f"{keyword} {text}" for keyword, text in clauses.items() if text)


def _item_pattern(item: Item) -> str:
    text = f"C{item.column.id}" if item.column else "*"
    text += f" {item.arithmetic[0]} C{item.arithmetic[1].id}" if item.arithmetic else ""
    return f"{'COUNT' if item.aggregate == 'count' else 'AGG'}({text})" if item.aggregate else text


def _condition_pattern(condition: Condition) -> str:
    def operand(each: Operand) -> str:
        return f"({pattern_of(each)})" if isinstance(each, Query) else "V" if isinstance(each, Value) else f"C{each.id}"

    def comparison(test: Comparison) -> str:
        sign = "OP" if test.operator in _SIGNS else test.operator.upper()
        return " ".join([_item_pattern(test.item), sign, *map(operand, test.operands)])

    return " OR ".join(" AND ".join(map(comparison, alternative)) for alternative in condition)


def _name_keys(name: str) -> tuple[str, ...]:
    """Stems would be too coarse: they make the column "name" of "named"."""
    return tuple(singular(word.text) for word in split_words(name) if word.text[-1].isalnum())


def _own_words(question: str) -> set[str]:
    """The words of a template outside its slots, less those that any question may have."""
    plain = question.format_map(defaultdict(str))
    return {singular(w.text) for w in split_words(plain) if w.text.isalpha() and w.text.lower() not in STOP_WORDS}


def _column_slot(column: int, role: SlotRole, tables: list[int], schema: Schema) -> ColumnSlot:
    table = tables.index(schema.columns[column].table)
    if role != "key":
        return ColumnSlot(table, role)
    parents = (tables.index(parent) for parent in parent_tables(column, schema) if parent in tables)
    return ColumnSlot(table, role, identifies(column, schema), next(parents, None))


def _value_slot(literal: str | float, test: Comparison, columns: list[int]) -> ValueSlot:
    if test.item.column is None or test.item.aggregate == "count":
        return ValueSlot(None)
    column, text = columns.index(test.item.column.id), str(literal)
    if "like" not in test.operator:
        return ValueSlot(column)
    return ValueSlot(column, "%" * text.startswith("%") + "{}" + "%" * text.endswith("%"), len(text.strip("%")) == 1)


def _role(column: int, blocks: list[Query], profile: Profile) -> SlotRole:
    """Its own role, unless the query computes with it and it is stored as something else than a number."""

    def computed(block: Query) -> Iterator[Item]:
        tests = list(tree.comparisons(block))
        yield from (test.item for test in tests if test.operator in _ORDERED and test.item.aggregate != "count")
        items = (*block.select, *(test.item for test in tests), *(key.item for key in block.order_by))
        yield from (item for item in items if item.aggregate in ("sum", "avg") or item.arithmetic)

    role = role_of(column, profile) or "text"
    in_sums = any(item.column == ColumnRef(column) for block in blocks for item in computed(block))
    return "number" if in_sums and role != "date" else role


def _is_bridge(table: int, query: Query, schema: Schema) -> bool:
    """Whether every SELECT that has a table joins it to two others, so that joining would bring it back."""

    def joins(block: Query) -> int:
        ends = ({schema.columns[c.id].table for pair in source.on for c in pair} for source in block.tables)
        return sum(table in own for own in ends)

    return all(joins(block) > 1 for block in tree.blocks(query) if table in {source.table for source in block.tables})


def _numbered(query: Query, tables: list[int], columns: list[int], literals: list[str | int | float]) -> Query:
    def comparison(old: Comparison) -> Comparison:
        operands = (Value(literals.index(each.value)) if isinstance(each, Value) else each for each in old.operands)
        return replace(old, operands=tuple(operands))

    def block(old: Query) -> Query:
        new = tree.map_comparisons(tree.map_columns(old, lambda c: ColumnRef(columns.index(c.id))), comparison)
        return replace(new, tables=tuple(Source(tables.index(s.table)) for s in old.tables if s.table in tables))

    return tree.map_blocks(query, block)


class _Question:
    """A question whose spans become slots. No word is in two of them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = split_words(text)
        self.free = [True] * len(self.words)
        self.spans: list[tuple[int, int, str | int]] = []
        """Start, end, and the slot's name. A table has its id there, since its slot is numbered later."""

    def take_value(self, literal: str | float, test: Comparison, slot: str) -> bool:
        text = str(literal).strip("%") if "like" in test.operator else str(literal)
        if (number := parse_number(text)) is not None:
            return self._take([number], [parse_number(word.text) for word in self.words], slot)
        wanted = [word.text.lower() for word in split_words(text)]
        if len(wanted) == 1 and wanted[0] in STOP_WORDS:  # The letter A must not take the articles with it.
            return self._take([text], [word.text for word in self.words], slot)
        return self._take(wanted, [word.text.lower() for word in self.words], slot)

    def take_names(self, schema: Schema, columns: list[int], tables: list[int]) -> tuple[set[int], set[int]]:
        """The columns and the tables that it names. Longer names are looked for first."""

        def names(item: Table | Column) -> list[tuple[str, ...]]:
            return [_name_keys(text) for text in (item.label, readable(item.name))]

        wanted: list[tuple[tuple[str, ...], str | int, int]] = []
        for slot, column in enumerate(columns):
            whole, title = names(schema.columns[column]), names(schema.tables[schema.columns[column].table])[0]
            short = tuple(word for word in whole[0] if word not in title)  # "Name", for the singer's "singer name".
            wanted += [(name, f"c{slot}", column) for name in (*whole, short)]
        wanted += [(name, table, table) for table in tables for name in names(schema.tables[table])]
        keys, found = [singular(word.text) for word in self.words], (set[int](), set[int]())
        for name, field, item in sorted(wanted, key=lambda each: -len(each[0])):
            if not STOP_WORDS.issuperset(name) and self._take(list(name), keys, field):
                found[isinstance(field, int)].add(item)
        return found

    def format(self, tables: list[int]) -> str:
        """The question with a field for each span."""

        def escaped(text: str) -> str:
            return text.replace("{", "{{").replace("}", "}}")

        parts, position = [], 0
        for start, end, slot in sorted(self.spans):
            field, said = f"t{tables.index(slot)}" if isinstance(slot, int) else slot, self.text[start:end].lower()
            many = not field.startswith("v") and english.singular(said) != said
            parts += [escaped(self.text[position:start]), "{" + field + "s" * many + "}"]
            position = end
        return "".join([*parts, escaped(self.text[position:])])

    def _take(self, wanted: Sequence[object], keys: Sequence[object], slot: str | int) -> bool:
        """Give a slot every run of free words whose keys are the wanted ones."""
        before = len(self.spans)
        for first in range(len(keys) if wanted else 0):
            run = slice(first, first + len(wanted))
            if keys[run] == wanted and all(self.free[run]):
                self.free[run] = [False] * len(wanted)
                self.spans.append((self.words[first].start, self.words[run.stop - 1].end, slot))
        return len(self.spans) > before
