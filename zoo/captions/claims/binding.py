"""Which row and which series each amount and each claim of a sentence is about."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from zoo.captions.claims.names import Names
from zoo.captions.claims.reading import Item
from zoo.captions.claims.vocabulary import EXTREMES, FALLING, GAPS, LATEST, LESS, MORE, RISING, TAKING_A_BASE

Place = tuple[int, int]
"""A cell's row and column."""

PREPOSITIONS = frozenset(("in", "for", "by", "at", "on", "during", "of", "among", "(", "until"))
BASES = frozenset(("from", "since", "than", "between", "compared", "versus", "vs.", "against", "over", *TAKING_A_BASE))
BREAKS = frozenset((",", ";", "and", "to", "from", "than", "while", "whereas", "but", "compared", "before", "after"))
CLAUSES = frozenset((";", "while", "whereas", "but", "before", "after", "then"))


class Topic(NamedTuple):
    """The row and the series that the sentences so far spoke of last, if any."""

    row: int | None = None
    column: int | None = None


class Sentence:
    """Some items, with "the previous year" resolved, and each amount tied to the names that go with it."""

    def __init__(self, items: Sequence[Item], names: Names, topic: Topic) -> None:
        self.names, self.topic = names, topic
        self.items = list(items)  # Resolving one looks at the others.
        self.items = [self._resolved(item) if item.kind == "earlier" else item for item in items]
        amounts = self.of("amount")
        self.changes = [item for item in amounts if self._is_change(item)]
        self.values = [item for item in amounts if item not in self.changes and not self._is_count(item)]
        self.tied = {kind: self._tie(kind) for kind in ("row", "series")}

    @cached_property
    def claiming(self) -> list[Item]:
        """Its words, less those that are the title's or part of a set phrase, and so claim nothing."""
        return [word for word in self.of("word") if not self._is_idle(word)]

    def columns(self, series: Item | None) -> list[int]:
        """The only column of amounts, or else those that are named, or else the one that was spoken of."""
        if len(amounts := self.names.sheet.amounts) == 1:
            return amounts
        return sorted(series.numbers) if series else list(filter(None, [self.topic.column]))

    def joined(self, name: Item) -> list[Item]:
        """It and any name that "and" joins to it."""
        pairs = ((item, self.items[item.place + 2 : item.place + 3]) for item in self.of(name.kind))
        joined = [[first, *second] for first, second in pairs if self.words_after(first, 1) == ["and"]]
        return next((pair for pair in joined if name in pair and pair[1:] and pair[1].kind == name.kind), [name])

    def _is_idle(self, word: Item) -> bool:
        after, headed = "".join(self.words_after(word, 1)), word.text in self.names.headed
        if word.text in EXTREMES:
            ranks_row = (self.values or self.of("row")) and not self.names.times and word.lead not in ("of", "among")
            bound = word.lead == "at" and word.text in ("least", "most")
            return bound or after in LATEST or (headed and not ranks_row)
        bound = after == "than" and any(item.bound and item.place > word.place for item in self.of("amount"))
        phrase = after == "until" or word.lead in ("broken", "made", "makes") or (word.text, after) == ("up", "to")
        moves = after in ("from", "to", "by") and self.of("amount") and not word.titled
        return bound or phrase or word.titled or (headed and not moves)

    def of(self, kind: str, near: Item | None = None) -> list[Item]:
        """The items of a kind, in the whole sentence or in the clause of another."""
        return [item for item in (self.clause(near) if near else self.items) if item.kind == kind]

    def clause(self, item: Item) -> list[Item]:
        """Its neighbours up to a word such as "while", or up to the "and" between two movements."""
        moves = [other.place for other in self.items if other.text in RISING | FALLING and not other.titled]
        ends = [
            other.place
            for other in self.items
            if other.text in CLAUSES or (other.text == "and" and moves and moves[0] < other.place < moves[-1])
        ]
        start = max((end for end in ends if end < item.place), default=0)
        return self.items[start : min((end for end in ends if end > item.place), default=len(self.items))]

    def words_after(self, item: Item, count: int) -> list[str]:
        """The texts of the next items."""
        return [other.text for other in self.items[item.place + 1 : item.place + 1 + count]]

    def is_base(self, item: Item) -> bool:
        """Whether a row or a series is what something is compared with, or starts from."""
        amount = next(
            (amount for amount, name in self.tied[item.kind].items() if name is item and amount.place < item.place),
            None,
        )
        if amount and amount.lead in ("from", "to"):
            return amount.lead == "from" or self.items[max(amount.place - 2, 0)].text == "compared"
        before = [
            other.text for other in self.items[: item.place] if other.text not in ("the", "in", "to", "with", "of")
        ]
        return "".join(before[-1:]) in BASES or bool(amount and amount.lead in BASES)

    def subject(self, kind: str, item: Item) -> Item | None:
        """The row or the series that a word speaks of: the nearest that is no base, first of those before it."""
        for named in (self.of(kind, item), [other for other in self.of(kind) if other.place < item.place]):
            named = [other for other in named if not self.is_base(other)]
            before = [other for other in named if other.place < item.place]
            # In "rose to 5 in 2019" and "was highest in 2019" the row follows.
            close = [o for o in named if o.place > item.place and not self._parted(item, o)]
            if (
                found := (close[:1] if not before or (close and self._parted(before[-1], item)) else [])
                or before[-1:]
                or named[:1]
            ):
                return found[0]
        return None

    def _parted(self, first: Item, second: Item) -> bool:
        return any(item.text == "," for item in self.items[first.place : second.place])

    def _resolved(self, item: Item) -> Item:
        names = self.names
        kind = "row" if names.times and not (names.series_times and "year" in item.text) else "series"
        times = names.times if kind == "row" else names.series_times
        named = [min(other.numbers) for other in self.items if other.kind == kind]
        anchor = [*named, self.topic.row if kind == "row" else self.topic.column, times[-1]]
        now = next(number for number in anchor if number is not None)
        earlier = times[: times.index(now)][-1:] if now in times else []
        period = names.sheet.rows[now][0].period if kind == "row" else None
        steps = [step for step in ("year", "quarter", "month") if step in item.text]
        earlier = earlier if all(map(names.states, steps)) else []  # The month before is no earlier year.
        if period and "year" in item.text:
            order = f"{period.years[0] - 1}{period.order[4:]}"
            earlier = [cell.row for cell in names.sheet.columns[0] if cell.period and cell.period.order == order]
        return replace(item, kind=kind, numbers=frozenset(earlier), lead="than")  # type: ignore[arg-type]

    def _is_change(self, amount: Item) -> bool:
        earlier = {item.text for item in self.items[: amount.place] if not item.titled}
        moved = amount.lead in RISING | FALLING or (
            amount.lead == "by" and earlier & (RISING | FALLING | MORE | GAPS | {"led"})
        )
        named = amount.lead in ("of", "was", "is") and {
            i.text for i in self.items[max(amount.place - 4, 0) : amount.place] if not i.titled
        } & (RISING | FALLING | GAPS) - {"up", "down"}
        following = []
        for item in self.items[amount.place + 1 : amount.place + 6]:
            if item.kind != "word" or item.text in BREAKS | PREPOSITIONS:
                break
            following += [] if item.titled else [item.text]
        gap = amount.lead in ("was", "is") and not earlier.isdisjoint(("gap", "difference"))
        return bool(moved or named or gap or set(following) & (MORE | LESS | {"increase", "decrease", "rise", "drop"}))

    def _is_count(self, amount: Item) -> bool:
        """Whether it is the number of rows or of series, or a number of the title, before a noun."""
        sheet = self.names.sheet
        counted = amount.value in (
            len(sheet.rows),
            len(sheet.amounts),
            len(sheet.ranked(sheet.amounts[0])) if sheet.amounts else 0,
        )
        following = self.items[amount.place + 1 : amount.place + 2]
        noun = bool(following) and following[0].text.isalpha() and following[0].text not in BREAKS | PREPOSITIONS
        return (
            not amount.unit
            and noun
            and amount.lead not in ("to", "with", "at", "had", "was", "were")
            and (counted or amount.text in self.names.titled)
        )

    def _tie(self, kind: str) -> dict[Item, Item]:
        """An amount takes the name that follows it closely. The others pair off in order, or take the nearest."""
        named, tied = self.of(kind), {}
        for amount in self.values:
            for item in self.items[amount.place + 1 :]:
                if item.kind == kind and (
                    item.lead in PREPOSITIONS or (kind == "series" and item.place == amount.place + 1)
                ):
                    tied[amount] = item
                if (
                    item.kind in (kind, "amount")
                    or item.text in BREAKS
                    or (kind == "row" and item.text in ("with", "was", "were"))
                ):
                    break
        if "respectively" in (item.text for item in self.items) and len(named) == len(self.values):
            return dict(zip(self.values, named, strict=True))
        free, left = [item for item in named if item not in tied.values()], [a for a in self.values if a not in tied]
        if len(free) == len(left):
            return tied | dict(zip(left, free, strict=True))
        for amount in left:
            before = [item for item in free if item.place < amount.place] or [
                i for i in named if i.place < amount.place
            ]
            if found := (before[:1] if amount.lead == "from" else before[-1:]) or free[:1] or named[:1]:
                tied[amount] = found[0]
        return tied
