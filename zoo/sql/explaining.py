"""What a query does, as one plain sentence for someone who cannot read SQL."""

from collections import Counter
from collections.abc import Iterator

from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.repeats import finest_table, without_repeats
from zoo.sql.stored_numbers import holds_iso_dates, is_date_difference, is_span
from zoo.sql.tree import (
    Aggregate,
    Arithmetic,
    ColumnRef,
    Comparison,
    Condition,
    Item,
    Operand,
    Operator,
    Query,
    Source,
    Value,
)
from zoo.text.english import plural, series, singular

_AGGREGATES: dict[Aggregate, str] = {
    "count": "number of",
    "sum": "sum of",
    "avg": "average",
    "min": "lowest",
    "max": "highest",
}
_SIGNS: dict[Arithmetic, str] = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_OPERATORS: dict[Operator, str] = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "in": "is one of",
    "not in": "is none of",
    "between": "is between",
    "is null": "is missing",
    "is not null": "is filled in",
}
_IN_TIME = {"<": "is before", "<=": "is no later than", ">": "is after", ">=": "is no earlier than"}
_PATTERNS = {
    (True, True): ("contains", "does not contain"),
    (False, True): ("starts with", "does not start with"),
    (True, False): ("ends with", "does not end with"),
    (False, False): ("is", "is not"),
}
_SET_OPERATORS = {"union": "together with", "intersect": "but only what is also among", "except": "less"}
_ORDINALS = ("first", "second", "third")


def explain(query: Query, database: Database) -> str:
    """The sentence. It names what the query shows, tests, groups and sorts by."""
    return f"Shows {_Select(query, database).phrase()}."


class _Select:
    """The words for one SELECT. Its `subject` is the table whose rows it lists or adds up."""

    def __init__(self, query: Query, database: Database) -> None:
        self.query, self.database, self.schema = query, database, database.schema
        self.subject = self._subject() if query.tables else None

    def _subject(self) -> int | None:
        terms = [term for item in self.query.select for term in item.terms]
        figures = [term for term in tree.items(self.query) if term.aggregate] or terms
        tables = {self.schema.columns[column.id].table for term in figures for column in term.columns}
        named = len(tables) == 1 and all(term.column for term in figures)
        return tables.pop() if named else finest_table(self.query, self.database)

    def phrase(self) -> str:
        query = self.query
        if query.subquery:
            what = f"the {'number of ' * tree.is_aggregated(query)}results among ({self.inner(query.subquery)})"
        else:
            what = self.shown()
        parts = [what, *self.kept(), *self.order()]
        if query.compound:
            parts.append(f"{_SET_OPERATORS[query.compound[0]]} {self.inner(query.compound[1])}")
        return ", ".join(parts)

    def inner(self, query: Query) -> str:
        return _Select(query, self.database).phrase()

    def shown(self) -> str:
        query, tests = self.query, "".join(self.tests())
        items = [item for item in query.select if item != Item(item.column) or item.column not in query.group_by]
        listed = series([f"the {self.item(item)}" if item != Item() else "all the columns" for item in items] or [""])
        deduplicated = without_repeats(query, self.database).tables != query.tables and tree.is_aggregated(query)
        rows = f"the {self.table(self.subject)}{tests}{' (each taken once)' * deduplicated}"
        if query.group_by:
            keys = series(list(dict.fromkeys(map(self.key, query.group_by))))
            return f"{listed} for each {keys}, from {rows}" if items else f"each {keys}, from {rows}"
        if items == [Item(None, "count")]:
            return listed + tests
        if tree.is_aggregated(query):
            return f"{listed}{',' * any(item.share for item in items)} among {rows}"
        return f"{listed} of {rows}{', each only once' * query.distinct}"

    def tests(self) -> Iterator[str]:
        """A table that no column names still drops the rows without a partner in it, unless it only links others."""
        sources, columns = self.query.tables, self.schema.columns
        named = {self.subject} | {columns[column.id].table for column in tree.columns(self.query)}
        joined = Counter(columns[column.id].table for source in sources for pair in source.on[:1] for column in pair)
        if silent := [s.table for s in sources if s.table not in named and joined[s.table] < 2 and not s.outer]:
            yield f" that have {series([self.table(table) for table in silent])}{', and' * bool(self.query.where)}"
        if self.query.where:
            yield f" where {self.condition(self.query.where)}"
        if keys := [columns[key].label for source in sources for key in self.chosen_keys(source)]:
            yield f" (linked by {series(keys)})"

    def chosen_keys(self, source: Source) -> Iterator[int]:
        """The key by which a table is joined, if there is another between the same two tables."""
        columns = self.schema.columns
        for pair in source.on[:1]:
            tables = {columns[column.id].table for column in pair}
            keys = [
                key.pairs[0] for key in self.schema.foreign_keys if {columns[c].table for c in key.pairs[0]} == tables
            ]
            yield from (key[0] for key in keys if len(set(keys)) > 1 and set(key) == {column.id for column in pair})

    def kept(self) -> Iterator[str]:
        outer = [self.table(source.table) for source in self.query.tables if source.outer]
        if outer and len(self.query.where) < 2:  # Alternatives stay in WHERE, where they may drop those rows again.
            yield f"including the {self.table(self.query.tables[0].table)} that have no {outer[-1]}"
        if self.query.having:
            yield f"keeping those where {self.condition(self.query.having)}"

    def key(self, column: ColumnRef) -> str:
        """To group by a table's key is to group by its rows, unless that key is shown."""
        declared = self.schema.columns[column.id]
        shown = any(item.column == column and not item.aggregate for item in self.query.select)
        referred = dict(self.schema.key_pairs).get(column.id)
        if shown or not (self.is_sole_key(column) or referred is not None):
            return self.column(column)
        owner = declared if referred is None else self.schema.columns[referred]
        return singular(self.schema.tables[owner.table].label)

    def is_sole_key(self, column: ColumnRef) -> bool:
        return self.schema.primary_key(self.schema.columns[column.id].table) == [column.id]

    def order(self) -> Iterator[str]:
        keys = []
        for key in self.query.order_by:
            rising, falling = ("earliest", "latest") if self.is_time(key.item) else ("lowest", "highest")
            keys.append(f"the {self.item(key.item)} from the {falling if key.descending else rising}")
        if keys:
            yield f"sorted by {' and then by '.join(keys)}"
        if (limit := self.query.limit) is not None:
            yield f"and only the first{f' {limit:,}' * (limit != 1)}"

    def is_time(self, item: Item) -> bool:
        if item.column is None or item.arithmetic or item.aggregate == "count":
            return False
        return self.schema.columns[item.column.id].kind == "time" or holds_iso_dates(self.database, item.column.id)

    def table(self, table: int | None) -> str:
        return "joined rows" if table is None else plural(self.schema.tables[table].label)

    def column(self, column: ColumnRef) -> str:
        declared = self.schema.columns[column.id]
        noun, name = singular(self.schema.tables[declared.table].label), declared.label
        if sum(source.table == declared.table for source in self.query.tables) > 1:
            name = f"{_ORDINALS[min(column.copy, 2)]} {noun}'s {name}"
        elif declared.table != self.subject and not name.startswith(noun):
            name = f"{noun}'s {name}"
        return f"{column.part} of the {name}" if column.part not in (None, "days") else name

    def item(self, item: Item) -> str:
        text = self.base(item)
        if item.share is not None:
            kind = "percentage" if item.percent else "share"
            if not item.share:
                return self.rounded(f"{text} as a {kind} of all", item)
            whole = f"the {text} that comes from those" if item.column else self.table(self.subject)
            return self.rounded(f"{kind} of {whole} where {self.condition(item.share)}", item)
        if is_span(item, self.database):
            text = f"days from the {self.base(item.terms[1])} to the {text}"
        elif item.then:
            sign, second = item.then
            text = f"result of the {text} {_SIGNS[sign]} "
            text += f"the {self.base(second)}" if isinstance(second, Item) else self.operand(second)
        divides = "/" in (item.then and item.then[0], item.arithmetic and item.arithmetic[0])
        return self.rounded(text + (" in percent" if divides else " times 100") * item.percent, item)

    def rounded(self, text: str, item: Item) -> str:
        if item.digits is None:
            return text
        return f"{text} (rounded to {f'{item.digits} decimal' + 's' * (item.digits > 1) if item.digits else 'units'})"

    def base(self, item: Item) -> str:
        if item.column is None:
            return f"number of {self.table(self.subject)}"
        declared, text = self.schema.columns[item.column.id], self.column(item.column)
        joining = any(item.column == far for source in self.query.tables if source.outer for _, far in source.on)
        if item.aggregate == "count" and not item.arithmetic:
            if item.distinct and self.is_sole_key(item.column):
                return f"number of different {self.table(declared.table)}"
            if not item.distinct and (declared.primary or joining):
                return (
                    f"number of {self.table(finest_table(without_repeats(self.query, self.database), self.database))}"
                )
        if item.arithmetic and is_date_difference(item, self.database):
            text = f"days from the {self.column(item.arithmetic[1])} to the {text}"
        elif item.arithmetic:
            text = f"{text} {_SIGNS[item.arithmetic[0]]} {self.column(item.arithmetic[1])}"
        if item.aggregate == "count":
            return f"number of {'different ' * item.distinct}{plural(text)}"
        return f"{_AGGREGATES[item.aggregate]} {'different ' * item.distinct}{text}" if item.aggregate else text

    def condition(self, condition: Condition) -> str:
        alternatives = [" and ".join(map(self.comparison, tests)) for tests in condition]
        return (", or where " if any(len(tests) > 1 for tests in condition) else " or ").join(alternatives)

    def comparison(self, test: Comparison) -> str:
        left, first = f"the {self.item(test.item)}", test.operands[0] if test.operands else None
        if test.operator in ("like", "not like"):
            pattern = str(first.value) if isinstance(first, Value) else ""
            verb = _PATTERNS[pattern.startswith("%"), pattern.endswith("%")][test.operator == "not like"]
            return f"{left} {verb} {self.operand(Value(pattern.strip('%')) if pattern else test.operands[0])}"
        verb = (_IN_TIME if self.is_time(test.item) else {}).get(test.operator, _OPERATORS[test.operator])
        return f"{left} {verb} {series(list(map(self.operand, test.operands)) or [''])}".rstrip()

    def operand(self, operand: Operand) -> str:
        if isinstance(operand, Value):
            return f'"{operand.value}"' if isinstance(operand.value, str) else repr(operand.value)
        return f"the {self.column(operand)}" if isinstance(operand, ColumnRef) else f"({self.inner(operand)})"
