"""Whether an amount in a sentence is a cell's, or the change from one cell to another."""

from decimal import Decimal

from zoo.captions.amounts import PERCENT, POWERS, rounds_to
from zoo.captions.claims.reading import POINTS, Item
from zoo.captions.sheet import Cell

WIDEST_BOUND = Decimal("0.2")
"""How far above "over 100" a number may be."""
FACTOR_ERROR = 0.1


def says(amount: Item, value: Decimal, unit: str) -> bool:
    """Whether it is a number of some unit, in full, rounded or as a bound."""
    if (amount.unit in (PERCENT, POINTS)) != (unit == PERCENT):
        return False
    power, shown = POWERS.get(amount.unit, 0), amount.value
    value = value.scaleb(POWERS.get(unit, 0) - power)
    if amount.bound:
        return 0 < (value - shown) * amount.bound <= WIDEST_BOUND * abs(shown)
    return rounds_to(value, shown)


def is_cell(amount: Item, cell: Cell, share: bool) -> bool:
    """With `share`, the chart speaks of a rate or a share, so that a bare cell may be a percentage."""
    unit = cell.unit or (PERCENT if share and amount.unit == PERCENT else "")
    return cell.value is not None and says(amount, cell.value, unit)


def is_change(amount: Item, base: Cell, target: Cell) -> bool:
    """In size. Between two percentages a difference is in points, and people also call that percent."""
    if base.value is None or target.value is None or base.unit != target.unit:
        return False
    difference = abs(target.value - base.value)
    relative = amount.unit == PERCENT and base.value > 0 <= target.value
    return says(amount, difference, base.unit) or (relative and says(amount, 100 * difference / base.value, PERCENT))


def has_factor(base: Cell, target: Cell, factor: float, at_least: bool) -> bool:
    """Whether one is about so many times the other, or with `at_least` beyond that."""
    if not base.value or target.value is None or base.value < 0:
        return False
    ratio = float(target.value / base.value) / factor
    return (ratio > 1) == (factor > 1) if at_least else abs(ratio - 1) <= FACTOR_ERROR
