"""From a gold query to the actions that write it."""

from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from zoo.errors import QueryError
from zoo.sql import tree
from zoo.sql.grammar.actions import CONSTANTS, RULE, STAR_ACTION, ActionSpace, Choice
from zoo.sql.grammar.derivation import NO_QUERY, Derivation, factors, has_star, limit_words, needed_tables
from zoo.sql.joins import asks_for_partnerless
from zoo.sql.tree import ColumnRef, Comparison, Condition, Item, Query, Source, Value
from zoo.sql.values import parse_number
from zoo.text.dates import iso_dates, read_date
from zoo.text.meaning import FLAGS, closest_cell
from zoo.text.words import stems

SPELLING_THRESHOLD = 75

Right = tuple[int, ...]
"""The actions that are right at one step. Empty where none is known to be, as for a value that nobody typed."""


@dataclass(frozen=True)
class Step:
    """A choice with more than one option, the options that are right, and the one taken."""

    choice: Choice
    right: Right
    taken: int


def derive(gold: Query, space: ActionSpace) -> tuple[list[Step], Query]:
    """The steps that write a gold query, and the query that they really give. QueryError if the grammar cannot."""
    derivation = Derivation(space)
    steps = []
    if space.wide:
        gold = tree.map_blocks(gold, lambda block: _as_derived(block, space))
    elif gold != tree.narrowed(gold):
        raise QueryError("The query needs the wide grammar.")
    for right in [_rule("no query")] if gold == NO_QUERY else _Oracle(space).query(gold):
        choice = derivation.choice
        if choice is None or not set(right) <= set(choice.options):
            raise QueryError("The query lies outside the parser's grammar.")
        taken = (right or choice.options)[0]
        if len(choice.options) > 1:
            steps.append(Step(choice, right, taken))
        derivation.take(taken)
    if derivation.query is None:
        raise QueryError("The query lies outside the parser's grammar.")
    return steps, derivation.query


def _as_derived(block: Query, space: ActionSpace) -> Query:
    """A SELECT without what follows from the rest, and so takes no action.

    A date that is compared with a period means that period, the difference of two dates is in days, and under an outer
    join COUNT(*) counts partners. An order needs no rounding.
    """
    keys = {c.id for source in block.tables if source.outer for pair in source.on for c in pair[1:]}
    keys |= {c for s in block.tables if s.outer for c in space.schema.columns_of(s.table) if c in space.schema.keys}

    def item(old: Item) -> Item:
        counts_rows = old.aggregate == "count" and not old.distinct and old.column and old.column.id in keys
        return replace(old, column=None) if counts_rows and not asks_for_partnerless(block, space.schema) else old

    def comparison(old: Comparison) -> Comparison:
        new = item(old.item)
        if new.column and all(isinstance(operand, Value) for operand in old.operands) and not new.aggregate:
            new = replace(new, column=replace(new.column, part=None))
        return replace(old, item=new)

    block = tree.map_columns(block, lambda column: replace(column, part=None) if column.part == "days" else column)
    block = replace(block, order_by=tuple(replace(key, item=replace(key.item, digits=None)) for key in block.order_by))
    return tree.map_comparisons(tree.map_results(block, item), comparison)


def _rule(name: object) -> Right:
    if str(name) not in RULE:
        raise QueryError(f"The parser's grammar has no {name}.")
    return (RULE[str(name)],)


class _Oracle:
    """Walks a gold query in the order in which the grammar asks."""

    def __init__(self, space: ActionSpace) -> None:
        self.space = space

    def column(self, column: ColumnRef | None) -> Right:
        return (self.space.first_column + column.id if column else STAR_ACTION,)

    def query(self, query: Query, twin: Query | None = None, may_order: bool = True) -> Iterator[Right]:
        if query.subquery is None:
            yield from self.block(query, twin, may_order)
        elif query == Query((Item(None, "count"),), subquery=query.subquery, compound=query.compound):
            yield _rule("subquery")
            yield from self.query(query.subquery)
        else:
            raise QueryError("Over a subquery in FROM, the parser's grammar has only COUNT(*).")
        yield _rule(query.compound[0] if query.compound else "stop")
        if query.compound:
            yield from self.query(query.compound[1], query if has_star(query) else None, may_order=False)

    def block(self, query: Query, twin: Query | None, may_order: bool) -> Iterator[Right]:
        may_limit = query.order_by or (may_order and self.space.wide)
        lost = (query.having and not query.group_by) or (query.limit is not None and not may_limit)
        shown = {item.column for item in query.select if not item.aggregate}
        lost = lost or any(key.part and key not in shown for key in query.group_by)
        if lost or (query.order_by and not may_order) or (twin and twin.select != query.select):
            raise QueryError("The query lies outside the parser's grammar.")
        if not twin:
            for item in query.select:
                yield from self.item(item)
            yield _rule("stop")
        yield from self.condition(query.where)
        yield from map(self.column, query.group_by)
        yield _rule("stop")
        if query.group_by:
            yield from self.condition(query.having)
        if may_order:
            yield from self.order_by(query)
        if may_limit:
            yield self.limit(query.limit)
        sources = twin.tables if twin else query.tables
        joined = [] if twin else (yield from self.tables(query))
        counts = Counter(source.table for source in sources)
        for column in tree.columns(query):
            if counts[self.space.schema.columns[column.id].table] > 1:
                yield _rule("second" if column.copy else "first")
        outer = any(source.outer for source in sources)
        if outer and (twin or joined[0] != sources[0].table):
            raise QueryError("In the parser's grammar, an outer join keeps the table of the first column.")
        if self.space.wide and len(joined) > 1:
            yield _rule("outer" if outer else "plain")
        yield _rule("distinct" if query.distinct else "plain")

    def item(self, item: Item) -> Iterator[Right]:
        if item.distinct and item.aggregate in ("sum", "avg"):
            raise QueryError("In the parser's grammar, only COUNT takes DISTINCT.")
        yield self.column(item.column)
        if item.column and item.column.part:
            yield _rule(item.column.part)
        if item.arithmetic:
            yield _rule(item.arithmetic[0])
            yield self.column(item.arithmetic[1])
        yield from map(_rule, ("round", item.digits) if item.digits is not None else ())
        yield from map(_rule, ["percent"] * item.percent + ["share"] * (item.share is not None))
        yield from [_rule(f"then {item.then[0]}")] if item.then else ()
        yield _rule("count distinct" if item.distinct and item.aggregate == "count" else item.aggregate or "plain")
        if item.share is not None and item.aggregate:
            yield from self.condition(item.share)
        elif item.then and isinstance(second := item.then[1], Value):
            if not (right := tuple(action for action, number in factors(self.space).items() if number == second.value)):
                raise QueryError(f"The question has no {second.value} to compute with.")
            yield right
        elif item.then:
            yield from self.item(item.terms[1])

    def condition(self, condition: Condition) -> Iterator[Right]:
        for number, alternative in enumerate(condition):
            for place, comparison in enumerate(alternative):
                if number or place:
                    yield _rule("and" if place else "or")
                yield from self.comparison(comparison)
        yield _rule("stop")

    def comparison(self, comparison: Comparison) -> Iterator[Right]:
        yield from self.item(comparison.item)
        listed = [operand for operand in comparison.operands if isinstance(operand, Value)]
        if comparison.operator in ("in", "not in") and len(listed) == len(comparison.operands):
            yield _rule("one of" if comparison.operator == "in" else "none of")
            for value in listed:
                yield from self.value(value)
            yield _rule("stop")
            return
        yield _rule(comparison.operator)
        for operand in comparison.operands:
            if comparison.operator in ("in", "not in") and isinstance(operand, Query):
                yield from self.query(operand)
            elif comparison.operator in ("in", "not in"):
                raise QueryError("In the parser's grammar, IN takes a subquery or values.")
            elif isinstance(operand, Query):
                yield _rule("subquery")
                yield from self.query(operand)
            elif isinstance(operand, ColumnRef):
                if operand.part:
                    raise QueryError("In the parser's grammar, a part of a date is compared only with a value.")
                yield self.column(operand)
            elif comparison.operator in ("like", "not like"):
                text = str(operand.value)
                yield from self.value(Value(text.strip("%")))
                ends = (text.startswith("%"), text.endswith("%"))
                yield _rule({(False, True): "starts with", (True, False): "ends with"}.get(ends, "contains"))
            else:
                yield from self.value(operand)

    def value(self, value: Value) -> Iterator[Right]:
        """The spans that spell a value best, or else the constant that equals it."""
        gold = str(value.value).strip()
        number = parse_number(gold) if isinstance(value.value, str) else value.value
        spans = [(start, end) for start in self.space.all_words for end in self.space.span_ends(start)]
        scores = [_likeness(self.space.text(*span), gold, number) for span in spans]
        if self.space.wide and read_date(gold) == gold:  # A date may be typed in any spelling.
            scores = [_date_likeness(self.space.text(*span), gold) for span in spans]
        elif self.space.wide and number is None and max(scores, default=0) < 100:  # As "French" is typed for France.
            meant = (closest_cell(self.space.text(*span), [gold]) for span in spans)
            scores = [99 if cell else score for cell, score in zip(meant, scores, strict=True)]
        best = max(scores, default=0)
        if best < 100 and number is not None and number in CONSTANTS:
            yield _rule(int(number))
        elif best >= SPELLING_THRESHOLD:
            found = [span for span, score in zip(spans, scores, strict=True) if score == best]
            yield tuple(dict.fromkeys(start for start, _ in found))
            yield tuple(end for start, end in found if start == found[0][0])
        else:
            yield _rule(FLAGS[gold.lower()]) if gold.lower() in FLAGS else ()

    def order_by(self, query: Query) -> Iterator[Right]:
        for key in query.order_by:
            yield from self.item(key.item)
            yield _rule("desc" if key.descending else "asc")
        yield _rule("stop")

    def limit(self, limit: int | None) -> Right:
        if limit is None:
            return _rule("stop")
        typed = tuple(action for action, number in limit_words(self.space).items() if number == limit)
        constant = _rule(limit) if limit in CONSTANTS else ()
        return constant if limit == 1 else typed or constant

    def tables(self, query: Query) -> Generator[Right, None, list[int]]:
        """The gold tables that neither a column nor a path between the others brings in, and then the joins.

        Returns the tables in the order in which the grammar joins them.
        """
        wanted = Counter(source.table for source in query.tables)
        needed = needed_tables(query, self.space.schema)
        extra = list((wanted - Counter(needed)).elements())
        for table in list(extra):
            fewer = list(extra)
            fewer.remove(table)
            if needed + fewer and Counter(self.space.joins.connect(needed + fewer)) == wanted:
                extra = fewer
        yield from ((self.space.first_table + table,) for table in extra)
        yield _rule("stop")
        first, *others = self.space.joins.connect(needed + extra)
        yield from self.joins(query, [Source(first)], others)
        return [first, *others]

    def joins(self, query: Query, placed: list[Source], tables: list[int]) -> Iterator[Right]:
        gold = [pair for source in query.tables for a, b in source.on for pair in ((a, b), (b, a))]
        for table in tables:
            if ways := self.space.joins.ways_to_join(placed, table):
                right = [child for child, on in ways.items() if on[0] in gold]
                yield tuple(self.space.first_column + child for child in right)
                placed.append(Source(table, ways[(right or list(ways))[0]]))
                continue
            near, far = self.space.columns_of([source.table for source in placed]), self.space.columns_of([table])
            pairs = [(self.column(a), self.column(b)) for a, b in gold]
            yield from next(((a, b) for a, b in pairs if a[0] in near and b[0] in far), ((), ()))
            placed.append(Source(table))


def _date_likeness(text: str, gold: str) -> float:
    """A year or a month stands for its first day, as in "since August 2005", unless the day is typed too."""
    dates = iso_dates(text)
    return 100 if gold in dates else 99 * (gold in (f"{text}-01-01", *(f"{date}-01" for date in dates)))


def _likeness(text: str, gold: str, number: float | None) -> float:
    """How well a span spells a gold literal, from 0 to 101."""
    text, gold = text.casefold(), gold.casefold()
    if text == gold:
        return 101
    if number is not None:
        return 100 * (parse_number(text) == number)
    if not (text[0].isalnum() and text[-1].isalnum()):
        return 0
    if (gold, text.removesuffix("s")) in (("f", "female"), ("m", "male")):
        return SPELLING_THRESHOLD
    return 99 if len(text) <= len(gold) + 4 and stems(text) == stems(gold) else fuzz.ratio(text, gold)
