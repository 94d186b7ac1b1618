"""The language of EditSQL's family: SQL as a flat list of tokens, without FROM, aliases or literals.

A token is a number. The keywords come first, and then the schema items: `*`, each table's own `*`, the columns.
A SELECT gets its FROM back from the tables that its items name. Literals are spans of what the user typed.
"""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar, cast, get_args

from zoo.errors import QueryError
from zoo.sql import tree
from zoo.sql.grammar.actions import CONSTANTS, RULES, ActionSpace
from zoo.sql.grammar.derivation import limit_words, literal, needed_tables
from zoo.sql.grammar.oracle import derive
from zoo.sql.joins import JoinGraph
from zoo.sql.schema import Schema
from zoo.sql.tree import ColumnRef, Comparison, Condition, Item, Operand, Ordering, Query, Source, Value
from zoo.sql.values import parse_number

# This numbers the rows of saved weights, so any change to it breaks every stored model of the family.
KEYWORDS: tuple[str, ...] = (
    *("end", "select", "where", "group_by", "having", "order_by", "asc", "desc", "distinct", "and", "or", "not"),
    *("in", "like", "between", "is", "null", "=", "!=", "<", ">", "+", "-", "*", "/", "(", ")", ","),
    *("count", "sum", "avg", "min", "max", "intersect", "union", "except"),
    *("value", "prefix_value", "suffix_value", "limit_value"),
)
TOKEN = {keyword: token for token, keyword in enumerate(KEYWORDS)}
END, LIMIT = TOKEN["end"], TOKEN["limit_value"]
FIRST_ITEM = len(KEYWORDS)
_PATTERNS = {"value": "%{}%", "prefix_value": "{}%", "suffix_value": "%{}"}
PLACEHOLDERS = frozenset({LIMIT, *(TOKEN[name] for name in _PATTERNS)})
"""The tokens that stand for a literal."""

Span = tuple[int, int]
"""The first and last place of a literal. The places are the constants, and then the words of an `ActionSpace`."""
FIRST_WORD = len(CONSTANTS)

T = TypeVar("T")


@dataclass
class TokenQuery:
    """A query's tokens without the end, and the literal of each placeholder by its position."""

    tokens: list[int] = field(default_factory=list)
    literals: dict[int, Value] = field(default_factory=dict)


def to_tokens(query: Query, joins: JoinGraph) -> TokenQuery:
    """A query in the token language. QueryError if it has a subquery in FROM, or goes beyond Spider's SQL."""
    if query != tree.narrowed(query):
        raise QueryError("The token language has no functions, shares or outer joins.")
    writer = _Writer(joins)
    writer.query(query)
    return writer.written


def from_tokens(tokens: Sequence[int], spans: Sequence[Span], space: ActionSpace) -> Query:
    """The query that tokens spell, given a span for each placeholder in order. QueryError if they spell none."""
    reader = _Reader(tokens, spans, space)
    query = reader.query()
    if reader.tokens:
        raise reader.malformed("the end")
    return query


def spell_tokens(tokens: Sequence[int], schema: Schema) -> str:
    """Tokens for people to read, such as `select count ( pets.* ) where pets.age > value`."""
    items = ["*", *(f"{table.name}.*" for table in schema.tables), *map(schema.full_name, range(len(schema.columns)))]
    names = [*KEYWORDS, *items]
    return " ".join(names[token] for token in tokens)


def find_span(placeholder: int, value: Value, space: ActionSpace) -> Span | None:
    """Where a gold literal was typed, or the constant that equals it. None if there is neither."""
    if placeholder == LIMIT:
        limits = limit_places(space)
        # The "one" of a question is rarely its LIMIT 1, whereas a typed 3 is its LIMIT 3.
        found = sorted((p for p, n in limits.items() if n == value.value), key=lambda p: p != 1 and p < FIRST_WORD)
        return (found[0], found[0]) if found else None
    # The grammar's oracle labels the literal, so that every parser learns its values from the same spans.
    test = Comparison(Item(ColumnRef(0)), "=", (value,))
    steps, _ = derive(Query((Item(),), (Source(space.schema.columns[0].table),), where=((test,),)), space)
    taken = [step.taken for step in steps if step.choice.slot in ("operand", "span end") and step.right]
    if not taken:
        return None
    places = [FIRST_WORD + a - space.first_word if a >= space.first_word else int(RULES[a]) for a in taken]
    return places[0], places[-1]


def limit_places(space: ActionSpace) -> dict[int, int]:
    """The places that could be a LIMIT, with their numbers."""
    typed = {FIRST_WORD + action - space.first_word: number for action, number in limit_words(space).items()}
    return {number: number for number in CONSTANTS if number} | typed


class _Writer:
    def __init__(self, joins: JoinGraph) -> None:
        self.joins = joins
        self.first_column = FIRST_ITEM + 1 + len(joins.schema.tables)
        self.written = TokenQuery()

    def say(self, *keywords: str) -> None:
        self.written.tokens += [TOKEN[keyword] for keyword in keywords]

    def each(self, opening: str, members: Sequence[T], separator: str, write: Callable[[T], None]) -> None:
        for place, member in enumerate(members):
            self.say(*(separator if place else opening).split())
            write(member)

    def query(self, query: Query) -> None:
        if query.subquery:
            raise QueryError("The token language has no FROM, and so no subquery in it.")
        star = FIRST_ITEM + 1 + self.table_of_star(query)
        self.each("select distinct" if query.distinct else "select", query.select, ",", lambda i: self.item(i, star))
        self.condition("where", query.where, star)
        self.each("group_by", query.group_by, ",", self.column)
        self.condition("having", query.having, star)
        self.each("order_by", query.order_by, ",", lambda key: self.ordering(key, star))
        if query.limit is not None:
            self.placeholder("limit_value", query.limit)
        if query.compound:
            self.say(query.compound[0])
            self.query(query.compound[1])

    def table_of_star(self, query: Query) -> int:
        """The table that best restores FROM. One that no column names is preferred, since it is often what is counted.

        The order of FROM has no say, so that a query which was read from tokens is written as the same tokens.
        """
        named, wanted = needed_tables(query, self.joins.schema), Counter(source.table for source in query.tables)

        def errors(table: int) -> int:
            restored = Counter(self.joins.connect(list(dict.fromkeys([*named, table]))))
            return (restored - wanted).total() + (wanted - restored).total()

        return min([*sorted(wanted.keys() - set(named)), *named], key=errors)

    def column(self, column: ColumnRef) -> None:
        self.written.tokens.append(self.first_column + column.id)

    def item(self, item: Item, star: int) -> None:
        if item.aggregate:
            self.say(item.aggregate, "(", *(["distinct"] if item.distinct else []))
        self.written.tokens.append(self.first_column + item.column.id if item.column else star)
        if item.arithmetic:
            self.say(item.arithmetic[0])
            self.column(item.arithmetic[1])
        if item.aggregate:
            self.say(")")

    def ordering(self, key: Ordering, star: int) -> None:
        self.item(key.item, star)
        self.say("desc" if key.descending else "asc")

    def condition(self, clause: str, condition: Condition, star: int) -> None:
        for place, alternative in enumerate(condition):
            self.each("or" if place else clause, alternative, "and", lambda test: self.comparison(test, star))

    def comparison(self, test: Comparison, star: int) -> None:
        self.item(test.item, star)
        self.say(*(test.operator if test.operator in ("<=", ">=") else test.operator.split()))
        first = test.operands[0] if test.operands else None
        if test.operator.endswith("like") and isinstance(first, Value):
            text = str(first.value)
            forms = {(False, True): "prefix_value", (True, False): "suffix_value"}
            self.placeholder(forms.get((text.startswith("%"), text.endswith("%")), "value"), text.strip("%"))
        elif test.operator.endswith("in") and not isinstance(first, Query):
            self.each("(", test.operands, ",", self.operand)
            self.say(")")
        else:
            self.each("", test.operands, "and", self.operand)

    def operand(self, operand: Operand) -> None:
        if isinstance(operand, Value):
            self.placeholder("value", operand.value)
        elif isinstance(operand, ColumnRef):
            self.column(operand)
        else:
            self.say("(")
            self.query(operand)
            self.say(")")

    def placeholder(self, keyword: str, value: str | int | float) -> None:
        self.written.literals[len(self.written.tokens)] = Value(value)
        self.say(keyword)


class _Reader:
    """Recursive descent. Whatever is well formed but cannot run, such as SUM(*), is left for SQLite to refuse."""

    def __init__(self, tokens: Sequence[int], spans: Sequence[Span], space: ActionSpace) -> None:
        self.space, self.all_tokens = space, tokens
        self.tokens, self.spans = deque(tokens), deque(spans)
        self.first_column = FIRST_ITEM + 1 + len(space.schema.tables)
        self.starred: list[list[int]] = []
        """For each open SELECT, the tables of its stars."""

    def malformed(self, wanted: str) -> QueryError:
        text, place = spell_tokens(self.all_tokens, self.space.schema), len(self.all_tokens) - len(self.tokens) + 1
        return QueryError(f'"{text}" is no query: token {place} should be {wanted}.')

    def take(self, *keywords: str) -> str | None:
        """The next token, if it is one of these."""
        if self.tokens and self.tokens[0] < FIRST_ITEM and KEYWORDS[self.tokens[0]] in keywords:
            return KEYWORDS[self.tokens.popleft()]
        return None

    def expect(self, *keywords: str) -> str:
        if (found := self.take(*keywords)) is None:
            raise self.malformed(" or ".join(keywords))
        return found

    def several(self, read: Callable[[], T], separator: str = ",") -> tuple[T, ...]:
        members = [read()]
        while self.take(separator):
            members.append(read())
        return tuple(members)

    def query(self, may_order: bool = True) -> Query:
        self.expect("select")
        self.starred.append([])
        distinct = bool(self.take("distinct"))
        query = Query(self.several(self.item), distinct=distinct, where=self.condition("where"))
        if self.take("group_by"):
            query = replace(query, group_by=self.several(self.column))
        query = replace(query, having=self.condition("having"))
        if may_order and self.take("order_by"):
            query = replace(query, order_by=self.several(self.ordering))
        if may_order and self.take("limit_value"):
            query = replace(query, limit=self.limit())
        query = replace(query, tables=self.sources([*needed_tables(query, self.space.schema), *self.starred.pop()]))
        # Without brackets, the ORDER BY or LIMIT of one arm would be that of the whole set operation.
        if not query.order_by and query.limit is None and (operator := self.take(*get_args(tree.SetOperator))):
            query = replace(query, compound=(cast(tree.SetOperator, operator), self.query(may_order=False)))
        return query

    def sources(self, tables: list[int]) -> tuple[Source, ...]:
        if not tables:
            raise QueryError("A SELECT names no table.")
        first, *others = self.space.joins.connect(list(dict.fromkeys(tables)))
        placed = [Source(first)]
        for table in others:
            if not (ways := self.space.joins.ways_to_join(placed, table)):
                names = [self.space.schema.tables[end].name for end in (first, table)]
                raise QueryError(f"No keys join {names[0]} to {names[1]}. Declare a foreign key between them.")
            placed.append(Source(table, next(iter(ways.values()))))
        return tuple(placed)

    def column(self) -> ColumnRef:
        if not self.tokens or self.tokens[0] < self.first_column:
            raise self.malformed("a column")
        return ColumnRef(self.tokens.popleft() - self.first_column)

    def item(self) -> Item:
        if not (aggregate := self.take(*get_args(tree.Aggregate))):
            return self.expression()
        self.expect("(")
        distinct = bool(self.take("distinct"))
        item = replace(self.expression(), aggregate=cast(tree.Aggregate, aggregate), distinct=distinct)
        self.expect(")")
        return item

    def expression(self) -> Item:
        if self.tokens and FIRST_ITEM <= self.tokens[0] < self.first_column:
            if (star := self.tokens.popleft()) > FIRST_ITEM:
                self.starred[-1].append(star - FIRST_ITEM - 1)
            return Item()
        column, sign = self.column(), self.take(*get_args(tree.Arithmetic))
        return Item(column, arithmetic=(cast(tree.Arithmetic, sign), self.column()) if sign else None)

    def ordering(self) -> Ordering:
        return Ordering(self.item(), self.take("asc", "desc") == "desc")

    def condition(self, clause: str) -> Condition:
        return self.several(lambda: self.several(self.comparison, "and"), "or") if self.take(clause) else ()

    def comparison(self) -> Comparison:
        item, operator = self.item(), self.operator()
        operands: tuple[Operand, ...] = ()
        if operator.endswith("like"):
            operands = (Value(_PATTERNS[self.expect(*_PATTERNS)].format(self.text().strip("%"))),)
        elif operator.endswith("in"):
            self.expect("(")
            nested = self.tokens and self.tokens[0] == TOKEN["select"]
            operands = (self.query(),) if nested else self.several(lambda: self.value(item, "="))
            self.expect(")")
        elif not operator.endswith("null"):
            operands = (self.operand(item, operator),)
        if operator == "between":
            self.expect("and")
            operands += (self.operand(item, operator),)
        return Comparison(item, cast(tree.Operator, operator), operands)

    def operator(self) -> str:
        first = self.expect("=", "!=", "<", ">", "like", "in", "between", "not", "is")
        if first == "not":
            return f"not {self.expect('like', 'in')}"
        if first == "is":
            return f"is not {self.expect('null')}" if self.take("not") else f"is {self.expect('null')}"
        return f"{first}=" if first in ("<", ">") and self.take("=") else first

    def operand(self, item: Item, operator: str) -> Operand:
        if self.take("("):
            query = self.query()
            self.expect(")")
            return query
        return self.column() if self.tokens and self.tokens[0] >= FIRST_ITEM else self.value(item, operator)

    def value(self, item: Item, operator: str) -> Value:
        self.expect("value")
        return literal(self.text(), item, operator, self.space)

    def limit(self) -> int:
        if not isinstance(number := parse_number(text := self.text()), int):
            raise QueryError(f"LIMIT needs a whole number, not {text!r}.")
        return number

    def text(self) -> str:
        start, end = self.spans.popleft()
        offset = self.space.first_word - FIRST_WORD
        return str(start) if start < FIRST_WORD else self.space.text(start + offset, end + offset)
