"""The tests of the highest, the lowest and any other rank, among the rows or among the series."""

from collections.abc import Iterator, Mapping

from zoo.captions.claims import vocabulary as words
from zoo.captions.claims.binding import PREPOSITIONS, Place, Sentence
from zoo.captions.claims.reading import Item
from zoo.captions.periods import ORDINALS
from zoo.captions.sheet import Cell
from zoo.captions.subjects import compared_columns

_OF_TIME = frozenset(("level", "point", "value", "figure", "in"))
"""After "highest", these say that a series is compared with itself."""


def rank_of(sentence: Sentence, word: Item) -> int | None:
    """0 for the highest, 1 for the second, and -1 for the lowest. None if the word ranks nothing."""
    near, (ordinal, _, extreme) = {word.lead, *sentence.words_after(word, 1)}, word.text.rpartition("-")
    if extreme in words.EXTREMES and (not ordinal or ordinal in ORDINALS):
        place = ORDINALS.index(ordinal or word.lead) if (ordinal or word.lead) in ORDINALS else 0
        return place if extreme in words.HIGHEST | words.PEAKS else -1 - place
    placed = not near.isdisjoint(words.RANKED) or word.lead in ("was", "is")
    if word.text in (*ORDINALS, "last") and placed and near.isdisjoint(words.EXTREMES):
        return ORDINALS.index(word.text) if word.text in ORDINALS else -1
    if word.text in ("followed", "next"):
        earlier = (rank_of(sentence, other) for other in sentence.claiming[::-1] if other.place < word.place)
        before = next((rank for rank in earlier if rank is not None), 0)
        return before - 1 if before < 0 else before + 1
    return None


def rank_faults(sentence: Sentence, word: Item, rank: int, cells: Mapping[Item, Place]) -> Iterator[str]:
    """`cells` are those whose values the sentence gives. The nearest stands in for a name that it lacks."""
    names, sheet = sentence.names, sentence.names.sheet
    row, series = (sentence.subject(kind, word) for kind in ("row", "series"))
    own_peak = word.text in words.PEAKS | words.TROUGHS or word.lead == "its"
    in_time = names.times and (own_peak or not _OF_TIME.isdisjoint(sentence.words_after(word, 1)))
    of_series = series and series.lead not in PREPOSITIONS and (row is None or row.lead in PREPOSITIONS) and not in_time
    nearest = min(cells, key=lambda amount: abs(amount.place - word.place), default=None)
    given_row, given_column = cells[nearest] if nearest else sentence.topic
    for subject, place in _subjects(sentence, word, series if of_series else row, rank):
        if of_series:
            always = any(item.text in words.ALWAYS for item in sentence.items)
            rows = row.numbers if row else () if given_row is None else (given_row,)
            numbers, columns = subject.numbers if subject else frozenset(), compared_columns(sheet)
            lines = [
                [sheet.rows[n][c] for c in columns] for n in (rows if rows and not always else range(len(sheet.rows)))
            ]
            holds = all(_has_rank(line, [cell for cell in line if cell.column in numbers], place) for line in lines)
        else:
            # In "from 2010 it rose to a peak of 5 in 2019", the amount has the row.
            by_amount = names.times and nearest and nearest.place > word.place and word.text != "followed"
            own = subject.numbers if subject and not by_amount else {given_row}
            lines = list(
                map(sheet.ranked, sentence.columns(series) or ([given_column] if given_column else sheet.amounts))
            )
            holds = all(_has_rank(line, [cell for cell in line if cell.row in own], place) for line in lines)
        if not (holds and lines):
            yield f'"{word.text}" is not true of {subject.text if subject else "anything that it names"}'


def _subjects(sentence: Sentence, word: Item, subject: Item | None, rank: int) -> list[tuple[Item | None, int]]:
    """Each that is ranked, with its rank. Those after "followed by" come in turn, and "A and B" share theirs."""
    named = sentence.of(subject.kind, word) if subject else []
    if word.text == "followed" and sentence.words_after(word, 1) == ["by"]:
        later, step = [item for item in named if item.place > word.place], -1 if rank < 0 else 1
        return [(item, rank + step * number) for number, item in enumerate(later)] or [(None, rank)]
    return [(item, rank) for item in sentence.joined(subject)] if subject else [(None, rank)]


def _has_rank(line: list[Cell], own: list[Cell], rank: int) -> bool:
    values = sorted((cell.value for cell in line if cell.value is not None), reverse=True)
    return -len(values) <= rank < len(values) and any(cell.value == values[rank] for cell in own)
