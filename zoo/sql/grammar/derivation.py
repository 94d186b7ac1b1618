"""The grammar: a state machine that asks for actions and builds a query that runs.

Training and decoding share it. It is written as generators that yield a Choice and are sent the action taken.
FROM is decided last in each SELECT, because the columns chosen before it already name most of its tables.
"""

from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar, cast, get_args

from zoo.sql import tree
from zoo.sql.grammar.actions import CONSTANTS, FACTORS, PATTERNS, RULE, RULES, STAR_ACTION, ActionSpace, Choice
from zoo.sql.joins import asks_for_partnerless
from zoo.sql.schema import Schema
from zoo.sql.tree import ColumnRef, Comparison, Condition, Item, Operand, Ordering, Query, Source, Value
from zoo.sql.values import parse_number

MAX_ITEMS = 8
MAX_KEYS = 3
MAX_COMPARISONS = 5
MAX_LISTED = 8
MAX_DIGITS = 6
MAX_TABLES = 6
MAX_BLOCKS = 5
MAX_LIMIT = 10**9
CLOSING_STEP = 96
"""From this step on, every list that may stop must, so that each derivation ends."""

T = TypeVar("T")
Asking = Generator[Choice, int, T]

STOP, SUBQUERY = RULE["stop"], RULE["subquery"]
NO_QUERY = Query(())
"""What the wide grammar derives for a question that it has no SQL for."""


def _rules(*names: object) -> tuple[int, ...]:
    return tuple(RULE[str(name)] for name in names)


_AGGREGATES = _rules(*get_args(tree.Aggregate), "count distinct")
_ARITHMETIC = _rules(*get_args(tree.Arithmetic))
_PERIODS = _rules(*get_args(tree.Period))
_THEN = _rules(*(f"then {sign}" for sign in get_args(tree.Arithmetic)))
_ROUND, _PERCENT, _SHARE = _rules("round", "percent", "share")
_LISTS: dict[str, tree.Operator] = {"one of": "in", "none of": "not in"}


class Derivation:
    """A query being written. `choice` is the next decision; once it is None, `query` is the result."""

    def __init__(self, space: ActionSpace, actions: Iterable[int] = ()) -> None:
        self.space = space
        self.actions: list[int] = []
        self.query: Query | None = None
        self._machine = _Machine(space).query("top")
        self.choice: Choice | None = next(self._machine)
        for action in actions:
            self.take(action)

    def take(self, action: int) -> None:
        """Answer the open choice with one of its options."""
        self.actions.append(action)
        try:
            self.choice = self._machine.send(action)
        except StopIteration as finished:
            self.choice, self.query = None, finished.value

    def skip_forced(self) -> None:
        """Take every action that has no alternative, since the network need not be asked."""
        while self.choice and len(self.choice.options) == 1:
            self.take(self.choice.options[0])

    def fork(self) -> "Derivation":
        """An independent copy. Generators cannot be copied, so the actions are replayed."""
        return Derivation(self.space, self.actions)


def literal(text: str, item: Item, operator: str, space: ActionSpace) -> Value:
    """A span of the question as a value. It stays text where a text column is tested for equality, as with 00123."""
    number = parse_number(text)
    stored = item.column if item == item.base and not item.aggregate else None
    plain_text = stored and space.schema.columns[stored.id].kind == "text"
    return Value(text if number is None or (plain_text and operator in ("=", "!=")) else number)


def _number_words(space: ActionSpace) -> dict[int, int | float]:
    numbers = ((action, parse_number(space.text(action, action))) for action in space.all_words)
    return {action: number for action, number in numbers if number and 0 < number <= MAX_LIMIT}


def limit_words(space: ActionSpace) -> dict[int, int]:
    """The words that could be a LIMIT, with their values."""
    return {action: number for action, number in _number_words(space).items() if isinstance(number, int)}


def factors(space: ActionSpace) -> dict[int, int | float]:
    """The actions that give a number to compute with, the typed ones first."""
    return _number_words(space) | {RULE[str(number)]: number for number in (*CONSTANTS[1:], *FACTORS)}


def has_star(query: Query) -> bool:
    """Whether a SELECT lists a bare `*`, so that its width depends on its tables."""
    return Item() in query.select


def needed_tables(query: Query, schema: Schema) -> list[int]:
    """The tables of a SELECT's columns, in order of first use."""
    return list(dict.fromkeys(schema.columns[column.id].table for column in tree.columns(query)))


class _Machine:
    """What all SELECTs of one query share: the count of steps and of SELECTs."""

    def __init__(self, space: ActionSpace) -> None:
        self.space = space
        self.steps = 0
        self.blocks = 0
        self.decisions = 0
        """The steps that had more than one option."""

    @property
    def may_nest(self) -> bool:
        return self.blocks < MAX_BLOCKS and self.steps < CLOSING_STEP

    def query(self, scope: str, width: int | None = None, left: Query | None = None) -> Asking[Query]:
        """A SELECT of the given width, and whatever set operation follows it. `left` is the arm before it."""
        self.blocks += 1
        block = _Block(self, scope, left if left and has_star(left) else None)
        query = yield from block.read(width, may_order=left is None)
        if query is NO_QUERY:
            return query
        closed = query.order_by or query.limit is not None
        operators = _rules(*get_args(tree.SetOperator)) if self.may_nest and not closed else ()
        action = yield from block.ask("end", "set operator", (STOP, *operators))
        if action == STOP:
            return query
        right = yield from self.query(RULES[action], len(query.select), query)
        return replace(query, compound=(cast(tree.SetOperator, RULES[action]), right))


class _Block:
    """One SELECT. After a set operator whose left arm selects `*`, it repeats that `twin`'s items and tables."""

    def __init__(self, machine: _Machine, scope: str, twin: Query | None) -> None:
        self.machine = machine
        self.space = machine.space
        self.scope = scope
        self.twin = twin
        self.columns = self.space.columns_of([s.table for s in twin.tables]) if twin else self.space.all_columns
        self.opened_by = self.member = machine.decisions
        """The parents: a clause's members hang from the step that opened the SELECT, and their parts from them."""

    def ask(self, clause: str, slot: str, options: tuple[int, ...]) -> Asking[int]:
        self.machine.steps += 1
        if self.machine.steps > CLOSING_STEP and STOP in options:
            options = (STOP,)
        self.machine.decisions += len(options) > 1
        parent = self.member
        if slot in ("first", "next") or clause == "end":
            parent, self.member = self.opened_by, self.machine.decisions
        return (yield Choice(clause, slot, self.scope, options, parent))

    def next_of(self, clause: str, so_far: Sequence[object], most: int, options: tuple[int, ...]) -> Asking[int]:
        """The next member of a list that may stop here."""
        options = (STOP, *options) if len(so_far) < most else (STOP,)
        return (yield from self.ask(clause, "next" if so_far else "first", options))

    def column(self, action: int) -> ColumnRef:
        return ColumnRef(action - self.space.first_column)

    def read(self, width: int | None, may_order: bool) -> Asking[Query]:
        if self.twin:
            select = self.twin.select
        else:
            counting = (SUBQUERY,) if self.machine.may_nest and width in (None, 1) else ()
            declining = _rules("no query") if self.space.wide and self.scope == "top" else ()
            action = yield from self.ask("select", "first", (*counting, *declining, STAR_ACTION, *self.columns))
            if action in declining:
                return NO_QUERY
            if action == SUBQUERY:
                return Query((Item(None, "count"),), subquery=(yield from self.machine.query("source")))
            select = yield from self.select(action, width)
        query = Query(select, where=(yield from self.condition("where", self.columns)))
        query = replace(query, group_by=(yield from self.group_by(select)))
        if query.group_by:
            query = replace(query, having=(yield from self.condition("having", (STAR_ACTION, *self.columns))))
        if may_order:
            query = replace(query, order_by=(yield from self.order_by(tree.is_aggregated(query))))
        if query.order_by or (may_order and self.space.wide):
            query = replace(query, limit=(yield from self.limit()))
        query = replace(query, tables=self.twin.tables if self.twin else (yield from self.tables(query)))
        query = yield from self.copies(query)
        if self.space.wide and len(query.tables) > 1 and not self.twin:
            query = yield from self.outer(query)
        form = yield from self.ask("end", "distinct", _rules("plain", "distinct"))
        return replace(query, distinct=form == RULE["distinct"])

    def select(self, action: int, width: int | None) -> Asking[tuple[Item, ...]]:
        items: list[Item] = []
        options = (STAR_ACTION, *self.columns)
        while action != STOP:
            items.append((yield from self.item("select", action, star=width is None)))
            if width is None:
                action = yield from self.next_of("select", items, MAX_ITEMS, options)
            else:
                action = yield from self.ask("select", "next", options if len(items) < width else (STOP,))
        return tuple(items)

    def item(
        self, clause: str, action: int, star: bool = False, aggregates: bool = True, simple: bool = False
    ) -> Asking[Item]:
        """What the wide grammar adds to an item comes before its aggregate, so a plain item takes no step more."""
        item = Item() if action == STAR_ACTION else Item(self.column(action))
        forms = _rules("plain") + (_AGGREGATES if aggregates else ())
        forms = forms if item.column else _rules("plain", "count") if star else _rules("count")
        further = () if simple else self.further_forms(clause)
        dated = self.space.wide and clause in ("select", "order") and not simple and item.column
        periods = _PERIODS if dated and self.space.schema.columns[dated.id].kind != "number" else ()
        form = yield from self.ask(clause, "form", (*forms, *(_ARITHMETIC if item.column else ()), *further, *periods))
        if dated and form in periods:
            item = Item(replace(dated, part=cast(tree.Period, RULES[form])))
            form = yield from self.ask(clause, "form", _rules("plain", *["count distinct"] * aggregates))
        elif form in _ARITHMETIC:
            second = self.column((yield from self.ask(clause, "second", self.columns)))
            item = replace(item, arithmetic=(cast(tree.Arithmetic, RULES[form]), second))
            form = yield from self.ask(clause, "form", forms + further)
        last = None
        while form in further:
            if form == _ROUND:
                digits = yield from self.ask(clause, "pattern", _rules(*range(MAX_DIGITS + 1)))
                item = replace(item, digits=int(RULES[digits]))
            item, last = replace(item, percent=item.percent or form == _PERCENT), form
            further = further[further.index(form) + 1 :] if form in (_ROUND, _PERCENT) else ()
            forms = forms if item.column else _rules("count")
            if form == _SHARE:
                unshared = ("avg", "min", "max", *["plain"] * (clause == "having"))
                forms = tuple(option for option in forms if RULES[option] not in unshared)
            form = yield from self.ask(clause, "form", forms + further)
        if form != RULE["plain"]:
            aggregate, _, distinct = RULES[form].partition(" ")
            item = replace(item, aggregate=cast(tree.Aggregate, aggregate), distinct=bool(distinct))
        if last == _SHARE:
            may_stop = clause != "having"  # SQL has no total of the groups there.
            return replace(item, share=(yield from self.share(may_stop)) if item.aggregate else ())
        if last in _THEN:
            sign = cast(tree.Arithmetic, RULES[last][-1])
            return replace(item, then=(sign, (yield from self.second_term(clause, bool(item.aggregate)))))
        return item

    def further_forms(self, clause: str) -> tuple[int, ...]:
        """In the order in which an item may take them."""
        if not self.space.wide:
            return ()
        return (*[_ROUND] * (clause == "select"), _PERCENT, *[_SHARE] * (clause != "where"), *_THEN)

    def share(self, may_stop: bool) -> Asking[Condition]:
        """It is asked for as WHERE is, which training has far more of."""
        return (yield from self.condition("where", self.columns, may_stop))

    def second_term(self, clause: str, aggregated: bool) -> Asking[Value | Item]:
        numbers = factors(self.space)
        action = yield from self.ask(clause, "second", (*numbers, *[STAR_ACTION] * aggregated, *self.columns))
        if action in numbers:
            return Value(numbers[action])
        return (yield from self.item(clause, action, aggregates=aggregated, simple=True))

    def condition(self, clause: str, subjects: tuple[int, ...], may_stop: bool = True) -> Asking[Condition]:
        action = yield from self.ask(clause, "first", (STOP, *subjects) if may_stop else subjects)
        if action == STOP:
            return ()
        alternatives: list[list[Comparison]] = [[]]
        while True:
            item = yield from self.item(clause, action, aggregates=clause == "having")
            alternatives[-1].append((yield from self.comparison(clause, item)))
            more = sum(map(len, alternatives)) < MAX_COMPARISONS
            connector = yield from self.ask(clause, "connector", _rules("stop", "and", "or") if more else (STOP,))
            if connector == STOP:
                return tuple(map(tuple, alternatives))
            if connector == RULE["or"]:
                alternatives.append([])
            action = yield from self.ask(clause, "next", subjects)

    def comparison(self, clause: str, item: Item) -> Asking[Comparison]:
        operators = [o for o in get_args(tree.Operator) if self.machine.may_nest or o not in ("in", "not in")]
        operators += _LISTS if self.space.wide else ()
        name = RULES[(yield from self.ask(clause, "operator", _rules(*operators)))]
        if name in _LISTS:
            return Comparison(item, _LISTS[name], (yield from self.listed(clause, item)))
        operator = cast(tree.Operator, name)
        operands: list[Operand] = []
        if operator in ("in", "not in"):
            operands.append((yield from self.machine.query("operand", width=1)))
        elif operator in ("like", "not like"):
            text = yield from self.text(clause, (yield from self.ask(clause, "operand", self.values)))
            pattern = yield from self.ask(clause, "pattern", _rules(*PATTERNS))
            operands.append(Value(PATTERNS[RULES[pattern]].format(text.strip("%"))))
        elif operator not in ("is null", "is not null"):
            for _ in range(2 if operator == "between" else 1):
                operands.append((yield from self.operand(clause, item, operator)))
        return Comparison(item, operator, tuple(operands))

    def listed(self, clause: str, item: Item) -> Asking[tuple[Value, ...]]:
        values: list[Value] = []
        options = self.values
        while (action := (yield from self.ask(clause, "operand", options))) != STOP:
            values.append(literal((yield from self.text(clause, action)), item, "=", self.space))
            options = (STOP, *self.values) if len(values) < MAX_LISTED else (STOP,)
        return tuple(values)

    @property
    def values(self) -> tuple[int, ...]:
        return _rules(*CONSTANTS) + self.space.all_words

    def operand(self, clause: str, item: Item, operator: str) -> Asking[Operand]:
        nested = (SUBQUERY,) if self.machine.may_nest else ()
        action = yield from self.ask(clause, "operand", self.values + self.columns + nested)
        if action == SUBQUERY:
            return (yield from self.machine.query("operand", width=1))
        if action in self.columns:
            return self.column(action)
        return literal((yield from self.text(clause, action)), item, operator, self.space)

    def text(self, clause: str, start: int) -> Asking[str]:
        if start < len(RULES):
            return RULES[start]
        return self.space.text(start, (yield from self.ask(clause, "span end", self.space.span_ends(start))))

    def group_by(self, select: tuple[Item, ...]) -> Asking[tuple[ColumnRef, ...]]:
        """A date is grouped by the period that is shown of it."""
        shown = {item.column.id: item.column for item in select if item.column and not item.aggregate}
        keys: list[ColumnRef] = []
        while (action := (yield from self.next_of("group", keys, MAX_KEYS, self.columns))) != STOP:
            keys.append(shown.get(self.column(action).id, self.column(action)))
        return tuple(keys)

    def order_by(self, aggregated: bool) -> Asking[tuple[Ordering, ...]]:
        keys: list[Ordering] = []
        options = (STAR_ACTION, *self.columns) if aggregated else self.columns
        while (action := (yield from self.next_of("order", keys, MAX_KEYS, options))) != STOP:
            item = yield from self.item("order", action, aggregates=aggregated)
            direction = yield from self.ask("order", "direction", _rules("asc", "desc"))
            keys.append(Ordering(item, direction == RULE["desc"]))
        return tuple(keys)

    def limit(self) -> Asking[int | None]:
        numbers = {RULE[str(number)]: number for number in CONSTANTS if number} | limit_words(self.space)
        return numbers.get((yield from self.ask("limit", "first", (STOP, *numbers))))

    def tables(self, query: Query) -> Asking[tuple[Source, ...]]:
        """The tables of the columns, any that the network adds, and those on the way between them."""
        tables = needed_tables(query, self.space.schema)
        while True:
            options = tuple(
                self.space.first_table + t for t in range(len(self.space.schema.tables)) if tables.count(t) < 2
            )
            if tables:
                action = yield from self.next_of("from", tables, MAX_TABLES, options)
            else:
                action = yield from self.ask("from", "first", options)
            if action == STOP:
                break
            tables.append(action - self.space.first_table)
        first, *others = self.space.joins.connect(tables)
        sources = [Source(first)]
        for table in others:
            sources.append((yield from self.join(sources, table)))
        return tuple(sources)

    def join(self, placed: list[Source], table: int) -> Asking[Source]:
        """Point at a key. Where the schema offers none, point at a column of each side: no join goes without ON."""
        if ways := self.space.joins.ways_to_join(placed, table):
            key = yield from self.ask("from", "key", tuple(self.space.first_column + child for child in ways))
            return Source(table, ways[key - self.space.first_column])
        near = yield from self.ask("from", "near column", self.space.columns_of([source.table for source in placed]))
        far = yield from self.ask("from", "far column", self.space.columns_of([table]))
        copy = sum(source.table == table for source in placed)
        return Source(table, ((self.column(near), replace(self.column(far), copy=copy)),))

    def outer(self, query: Query) -> Asking[Query]:
        """Whether all the rows of the first table are kept. COUNT(*) then counts their partners."""
        if (yield from self.ask("from", "distinct", _rules("plain", "outer"))) == RULE["plain"]:
            return query
        first, *others = query.tables
        kept = (first, *(replace(source, outer=True) for source in others))
        if asks_for_partnerless(query := replace(query, tables=kept), self.space.schema):
            return query

        def partners(item: Item) -> Item:
            then = (item.then[0], partners(item.terms[1])) if item.then and len(item.terms) > 1 else item.then
            return replace(item, column=item.column or (others[-1].on[0][1] if item.aggregate else None), then=then)

        query = tree.map_comparisons(query, lambda test: replace(test, item=partners(test.item)))
        return tree.map_results(query, partners)

    def copies(self, query: Query) -> Asking[Query]:
        """For each column of a table that FROM repeats, which occurrence is meant."""
        counts = Counter(source.table for source in query.tables)
        if len(counts) == len(query.tables):
            return query
        chosen = []
        for column in tree.columns(query):
            repeated = counts[self.space.schema.columns[column.id].table] > 1
            second = repeated and (yield from self.ask("from", "copy", _rules("first", "second"))) == RULE["second"]
            chosen.append(replace(column, copy=int(second)))
        pending = iter(chosen)
        return tree.map_columns(query, lambda _: next(pending))
