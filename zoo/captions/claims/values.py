"""The test of a value: whether it is the cell of the row and the series that it is given to, in that cell's unit."""

from collections.abc import Iterator
from dataclasses import replace

from zoo.captions.claims import vocabulary as words
from zoo.captions.claims.binding import Place, Sentence
from zoo.captions.claims.figures import is_cell
from zoo.captions.claims.names import lowered
from zoo.captions.claims.reading import Item
from zoo.captions.subjects import UNIT_NOUNS, unit_of

_SHARES = frozenset(("share", "rate", "percentage", "proportion"))
_RANGES = frozenset(("range", "ranged", "ranges", "ranging"))
_ENDS = dict.fromkeys(("latest", "recent", "ended", "ends", "closed", "finished", "final"), -1)
_ENDS |= dict.fromkeys(("first", "started", "starts", "began", "opened"), 0)


def cell_of(sentence: Sentence, amount: Item) -> Place | str:
    """The cell that an amount gives, or else why there is none."""
    sheet, headed = sentence.names.sheet, sentence.names.headed
    columns = sentence.columns(sentence.tied["series"].get(amount))
    places = [(row, column) for column in columns for row in _rows(sentence, amount, column)]
    if amount.value > 0 and any(item.text in words.LOSING - headed for item in sentence.clause(amount)):
        amount = replace(amount, value=-amount.value)
    for row, column in places:
        if is_cell(amount, sheet.rows[row][column], not _SHARES.isdisjoint(headed)):
            return next(_misplaced(sentence, amount, (row, column)), (row, column))
    if places:
        return f"{amount.text} is not the value of {sheet.rows[places[0][0]][0].text}"
    return f"it does not say which row and series {amount.text} belongs to"


def _rows(sentence: Sentence, amount: Item, column: int) -> list[int]:
    """Without a name, the amount may be an extreme, an end of the period, or the row that was spoken of."""
    sheet, times, topic = sentence.names.sheet, sentence.names.times, sentence.topic
    if named := sentence.tied["row"].get(amount):
        return [] if named.vague else sorted(named.numbers)
    ranked = [cell.row for cell in sheet.ranked(column)]
    if any(item.text in _RANGES for item in sentence.clause(amount)):
        return ranked[-1:] if amount is min(sentence.values, key=lambda item: item.value) else ranked[:1]
    before = [item.text for item in sentence.claiming if item.place < amount.place and item.text in words.EXTREMES]
    if before:
        return ranked[:1] if before[-1] in words.HIGHEST | words.PEAKS else ranked[-1:]
    if times and any(other.lead == "from" for other in sentence.values) and topic.row is None:
        return times[:1] if amount.lead == "from" else times[-1:]
    return [0] if len(sheet.rows) == 1 else [] if topic.row is None else [topic.row]


def _misplaced(sentence: Sentence, amount: Item, place: Place) -> Iterator[str]:
    """Why a cell's number is still wrong: it has another column's unit, or is not the first or the latest."""
    sheet, (row, column) = sentence.names.sheet, place
    own = lowered(f"{unit_of(sheet, column)} {sheet.header[column]}")
    others = {word for other in sheet.amounts for word in lowered(unit_of(sheet, other))}
    for word in sentence.words_after(amount, 2):
        if word in UNIT_NOUNS | {"°"} and word in others and word not in own:
            yield f"{amount.text} is not in {word}"
    filled = [sheet.rows[time] for time in sentence.names.times if sheet.rows[time][column].value is not None]
    actual = [cells for cells in filled if not cells[0].starred] or filled
    start = max((other.place for other in sentence.values if other.place < amount.place), default=0)
    for word in (item.text for item in sentence.items[start : amount.place] if item.kind == "word" and not item.titled):
        if filled and word in _ENDS and row not in (filled[_ENDS[word]][0].row, actual[_ENDS[word]][0].row):
            yield f'"{word}" is not true of {amount.text}'
