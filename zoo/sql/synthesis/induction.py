"""Inducing a synchronous grammar from questions with SQL: both sides of a pair get the same slots."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from zoo.sql.schema import Column, Schema, Table
from zoo.sql.synthesis.profile import Profile
from zoo.sql.synthesis.templates import Slots, Template
from zoo.sql.tree import Comparison, Condition, Item, Operand, Query, Value
from zoo.sql.values import parse_number
from zoo.text import english
from zoo.text.words import STOP_WORDS, readable, singular, split_words

DATABASES_PER_WITNESS = 30
"""A word outside the slots must be used with one database, and with one more for each so many that there are."""

_SIGNS = ("=", "!=", "<", "<=", ">", ">=")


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
    schema, slots = profile.schema, Slots([query], profile)
    if slots.beyond_templates:
        return None  # The name of a table would not say which of its copies is meant.
    text = _Question(question)
    if not all(text.take_value(value, test, f"v{slot}") for slot, (value, test) in enumerate(slots.literals.items())):
        return None
    named_columns, named_tables = text.take_names(schema, slots.columns, slots.tables)
    named_tables |= {schema.columns[column].table for column in named_columns}
    if not all(table in named_tables or slots.is_bridge(table) for table in slots.tables):
        return None
    tables = [table for table in slots.tables if table in named_tables]
    template = slots.template(query, tables, text.format(tables))
    with_values = {value.column for value in template.values}
    for number, (column, slot) in enumerate(zip(slots.columns, template.columns, strict=True)):
        implied = (slot.identify or slot.parent is not None) and number not in with_values
        if column not in named_columns and not implied:
            return None
    topical = _own_words(template.question) & {word for table in schema.tables for word in _name_keys(table.label)}
    return None if topical else template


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
    def operand(right: Operand) -> str:
        return (
            f"({pattern_of(right)})"
            if isinstance(right, Query)
            else "V"
            if isinstance(right, Value)
            else f"C{right.id}"
        )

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
        for name, field, item in sorted(wanted, key=lambda entry: -len(entry[0])):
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
