"""How a cell's number compares with its neighbours and with the question's. An encoder cannot tell that by itself."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from zoo.models.components.linking.facts import Fact, Row
from zoo.models.components.linking.overlap import Query
from zoo.models.components.linking.phrases import Phrase

STANDINGS = 5
STANDING_LEVELS = 4


def standings(query: Query, row: Row, column: int) -> list[int]:
    """Its rank in its row and in its column, each by value and by size, and its size against the question's number.

    A row's dated cells are ranked among themselves, and a column's totals take no part.
    """
    if not (cell := row.cells[column]).values or not row.number:
        return [0] * STANDINGS
    dated = bool(row.header[column].year)
    across = (other for other, name in zip(row.cells[1:], row.header[1:], strict=True) if bool(name.year) == dated)
    items = _items(query.facts).get(row.table, [])
    down = (other.cells[column] for other in items if row in items)
    asked = [float(word.bare) for word in query.question.words if word.literal and not word.year]
    size = next(float(word.bare) for word in cell.words if word.literal)
    against = 1 + (size >= asked[-1]) + (size > asked[-1]) if asked else 0
    return [*_ranks(cell, across), *_ranks(cell, down), against]


@lru_cache(maxsize=1)
def _items(facts: tuple[Fact, ...]) -> dict[int, list[Row]]:
    tables: dict[int, list[Row]] = {}
    for row in dict.fromkeys(fact.row for fact in facts if fact.row):
        if row.number and row.cells[0].words and "total" not in row.cells[0].keys:
            tables.setdefault(row.table, []).append(row)
    return tables


def _ranks(cell: Phrase, cells: Iterable[Phrase]) -> Iterator[int]:
    """1 for the highest, 2 for the lowest and 3 for one between, among amounts or among percentages."""
    values = [other.values[0] for other in cells if other.values and ("%" in other.text) == ("%" in cell.text)]
    for own, all_ in ((cell.values[0], values), (abs(cell.values[0]), list(map(abs, values)))):
        yield 0 if len(all_) < 2 else 1 if own == max(all_) else 2 if own == min(all_) else 3
