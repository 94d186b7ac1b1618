"""The tests of a comparison between two cells: a rise, a fall, more or less, and the size of the difference."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from zoo.captions.claims import vocabulary as words
from zoo.captions.claims.binding import Sentence
from zoo.captions.claims.figures import has_factor, is_cell, is_change
from zoo.captions.claims.names import lowered
from zoo.captions.claims.reading import Item
from zoo.captions.sheet import Cell

Pair = tuple[Cell, Cell]
"""The cell that a comparison starts from, and the one that it reaches."""

NOWHERE = -1
"""The number of a row or a column that is named but is not in the table, such as the year before the first."""

_OF_CHANGES = frozenset(("growth", "change", "increase", "inflation"))


def is_stated_change(sentence: Sentence, amount: Item) -> bool:
    """In a chart of growth, "fell by 2 percent" gives the cell -2."""
    sheet, named = sentence.names.sheet, sentence.subject("row", amount)
    signed = replace(amount, value=-amount.value) if any(i.text in words.FALLING for i in sentence.items) else amount
    columns = [c for c in sentence.columns(sentence.subject("series", amount)) if _holds_changes(sentence, c)]
    rows = named.numbers if named and not named.vague else ()
    return any(is_cell(signed, sheet.rows[row][column], True) for row in rows for column in columns)


def size_faults(sentence: Sentence, amount: Item) -> Iterator[str]:
    """Whether an amount is the difference that it is said to be."""
    if not ((pair := compared_cells(sentence, amount)) and is_change(amount, *pair)):
        yield f"{amount.text} is not the difference between what is compared"


def direction_faults(sentence: Sentence, word: Item) -> Iterator[str]:
    """Whether a word such as "rose", "fewer" or "doubled" holds."""
    if (pair := compared_cells(sentence, word)) is None:
        yield f'it does not say what "{word.text}" compares'
        return
    steps = _steps(sentence, word, pair)
    signs = {new.value.compare(old.value) for old, new in steps if old.value is not None and new.value is not None}
    # In a chart of growth, "prices rose in 2020" gives that year's sign, and "growth rose" a movement.
    of_itself = any(item.text in _OF_CHANGES | {"it", "figure", "rate"} for item in sentence.items[: word.place])
    based = any(map(sentence.is_base, sentence.of("row", word))) and sentence.values
    if word.text in words.MOVES and _holds_changes(sentence, pair[1].column) and not (of_itself or based):
        signs = {(pair[1].value or Decimal(0)).compare(0)}
    wanted = 1 if word.text in words.RISING | words.MORE else 0 if word.text in words.LEVEL else -1
    holds = signs >= {Decimal(1), Decimal(-1)} if word.text in words.WAVERING else signs == {wanted}
    if not holds or ((factor := words.FACTORS.get(word.text)) and not has_factor(*pair, factor, word.lead == "than")):
        yield f'"{word.text}" is not what the table shows'


def _holds_changes(sentence: Sentence, column: int) -> bool:
    sheet = sentence.names.sheet
    return not _OF_CHANGES.isdisjoint(lowered(f"{sheet.header[column]} {sheet.title * (len(sheet.amounts) == 1)}"))


def _steps(sentence: Sentence, word: Item, pair: Pair) -> list[Pair]:
    """All the pairs of which a word speaks. A movement runs forward in time, and "steadily" means each step."""
    sheet, times, (old, new) = sentence.names.sheet, sentence.names.times, pair
    always = any(item.text in words.ALWAYS for item in sentence.clause(word))
    if word.text not in words.MOVES:
        return [(row[old.column], row[new.column]) for row in sheet.rows] if always and old.row == new.row else [pair]
    if old.column == new.column and old.row in times and new.row in times:
        first, last = sorted(map(times.index, (old.row, new.row)))
        cells = [sheet.rows[row][old.column] for row in times[first : last + 1]]
        return list(pairwise(cells)) if always or word.text in words.WAVERING else [(cells[0], cells[-1])]
    return [pair] if old.row == new.row and old.column in sentence.names.series_times else []


def compared_cells(sentence: Sentence, item: Item) -> Pair | None:
    """What is not named is taken from the sentence before, or else is the whole period."""
    names, topic, sheet = sentence.names, sentence.topic, sentence.names.sheet
    (old_row, row), (old_column, column) = _ends(sentence, "row", item), _ends(sentence, "series", item)
    # "It is to rise to 5 by 2030" goes on from the time that was spoken of.
    onward = any(other.text in words.FORECASTS for other in sentence.items)
    if old_row is None and old_column is None:
        if names.times and not (names.series_times and row is not None and column is not None):
            old_row, row = _span(names.times, row, topic.row if onward else None)
        elif names.series_times:
            old_column, column = _span(names.series_times, column, topic.column if onward else None)
        elif len(rows := sentence.of("row", item)) == 2:
            old_row, row = (min(other.numbers) for other in rows[::-1])
    if row is None:
        goes_on = topic.row is not None and (topic.row != old_row or _points_back(sentence))
        row = topic.row if goes_on else names.times[-1] if names.times else None
    if column is None:
        column = next(iter(sentence.columns(None)), None)
    if row is None or column is None or NOWHERE in (row, column, old_row, old_column):
        return None
    old, new = sheet.rows[row if old_row is None else old_row][old_column or column], sheet.rows[row][column]
    return None if old is new or None in (old.value, new.value) else (old, new)


def _points_back(sentence: Sentence) -> bool:
    """The words "this is" mean the value just given, even if that is what they are compared with."""
    texts = [item.text for item in sentence.items]
    return any(first in ("this", "that") and second in ("is", "was") for first, second in pairwise(texts))


def _ends(sentence: Sentence, kind: str, item: Item) -> tuple[int | None, int | None]:
    """Among the rows or among the series, what something is compared with, and what is compared."""
    times, named = sentence.names.times if kind == "row" else sentence.names.series_times, sentence.of(kind, item)

    def in_order(name: Item) -> list[int]:
        return [number for number in times if number in name.numbers] or sorted(name.numbers) or [NOWHERE]

    bases = list(filter(sentence.is_base, named))
    base = next((other for other in bases if other.place > item.place), bases[-1] if bases else None)
    later = (other for other in named if base and other.place > base.place and other not in bases)
    target = next((other for other in later if other.lead in ("to", "and", "until")), sentence.subject(kind, item))
    if base is None and len(named) == 2 and all(in_order(other)[0] in times for other in named):
        base, target = sorted(named, key=lambda other: times.index(in_order(other)[0]))
    return in_order(base)[0] if base else None, in_order(target)[-1] if target else None


def _span(times: list[int], named: int | None, start: int | None) -> tuple[int, int]:
    """A movement up to a time begins at `start`, or else at the time just before it."""
    if named is None:
        return times[0], times[-1]
    earlier = times[: times.index(named)] if named in times else []
    return start if start is not None and start in earlier else earlier[-1] if earlier else NOWHERE, named
