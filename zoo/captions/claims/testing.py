"""All that one sentence claims of the table, tested."""

from collections.abc import Iterator
from typing import NamedTuple

from zoo.captions.claims import vocabulary as words
from zoo.captions.claims.binding import Place, Sentence, Topic
from zoo.captions.claims.changes import direction_faults, is_stated_change, size_faults
from zoo.captions.claims.ranks import rank_faults, rank_of
from zoo.captions.claims.reading import Item
from zoo.captions.claims.values import cell_of


class Tested(NamedTuple):
    """`claims` counts them, and `cells` are those whose values are given. `topic` is left to the next sentence."""

    faults: list[str]
    claims: int
    cells: list[Place]
    topic: Topic


def tested(sentence: Sentence) -> Tested:
    """A sentence that claims nothing of the figures must still have the right period."""
    found = {amount: cell_of(sentence, amount) for amount in sentence.values}
    cells = {amount: place for amount, place in found.items() if not isinstance(place, str)}
    faults, claims = [fault for fault in found.values() if isinstance(fault, str)], len(sentence.changes) + len(found)
    stated = [amount for amount in sentence.changes if is_stated_change(sentence, amount)]
    faults += [fault for amount in sentence.changes if amount not in stated for fault in size_faults(sentence, amount)]
    ranked = False
    for word in sentence.claiming:
        if word.text in words.MOVES | words.MORE | words.LESS:
            faults += () if stated else direction_faults(sentence, word)
            claims += 1
        elif (rank := rank_of(sentence, word)) is not None:
            faults += rank_faults(sentence, word, rank, cells)
            claims, ranked = claims + 1, True
    faults += _period_faults(sentence) if not claims else () if ranked else _untested_names(sentence)
    return Tested(faults, claims, [*cells.values()], _topic(sentence, cells))


def _topic(sentence: Sentence, cells: dict[Item, Place]) -> Topic:
    if cells:
        return Topic(*cells[min(cells, key=lambda amount: amount.lead == "from")])
    named = [[item for item in sentence.of(kind) if len(item.numbers) == 1] for kind in ("row", "series")]
    return Topic(*(min(own[0].numbers) if len(own) == 1 else None for own in named))


def _untested_names(sentence: Sentence) -> Iterator[str]:
    """A claim is tested for one name, so "A and B rose" would pass if B did."""
    for kind, times in (("row", sentence.names.times), ("series", sentence.names.series_times)):
        for name in () if times else sentence.of(kind):
            group = sentence.joined(name)
            if group[1:] and group[0].lead != "between" and name not in sentence.tied[kind].values():
                yield f"it is not clear what it says of {name.text}"


def _period_faults(sentence: Sentence) -> Iterator[str]:
    """What the chart covers is given by its ends, by those of its forecast, or by the title's years."""
    names = sentence.names
    for kind, times in (("row", names.times), ("series", names.series_times)):
        named, labels = sentence.of(kind) if times else [], names.sheet.columns[0]
        actual = [row for row in times if kind == "row" and not labels[row].starred][-1:]
        forecast = [row for row in times if kind == "row" and labels[row].starred][:1]
        for item in named:
            starts = item.lead in ("from", "between", "since") or (item is named[0] and len(named) > 1)
            ends = times[:1] + forecast if starts else [times[-1], *actual, *forecast]
            listed = len(named) == len(times) or (item.lead in ("in", "for") and len(named) > 1)
            in_title = item.text in names.titled and item.lead not in ("from", "between")
            alone = len(named) == 1 and item.lead == "in"
            if not (listed or in_title or (not alone and not item.numbers.isdisjoint(ends))):
                yield f"the table does not start or end with {item.text}"
