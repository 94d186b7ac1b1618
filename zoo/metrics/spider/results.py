"""Whether two query results are the same up to the order of their columns."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

Row = tuple[Hashable, ...]
Rows = Sequence[Row]
Labels = list[int]


def same_result(gold: Rows, predicted: Rows, *, ordered: bool) -> bool:
    """Whether one reordering of columns makes the rows equal, as lists if `ordered` and else as multisets."""
    if not gold or not predicted:
        return not gold and not predicted
    if len(gold) != len(predicted) or len(gold[0]) != len(predicted[0]):
        return False
    if ordered:
        same_cells = list(map(_by_print, gold)) == list(map(_by_print, predicted))
        return same_cells and Counter(_columns(gold)) == Counter(_columns(predicted))
    same_cells = set(map(_by_print, gold)) == set(map(_by_print, predicted))
    return same_cells and (Counter(gold) == Counter(predicted) or _columns_can_be_paired(gold, predicted))


def _by_print(row: Row) -> Row:
    """The official filter sorts cells by printed form and type, which can part 1 from 1.0 although they are equal."""
    return tuple(sorted(row, key=lambda cell: f"{cell}{type(cell)}"))


def _columns(rows: Rows) -> list[Row]:
    return list(zip(*rows, strict=True))


def _columns_can_be_paired(gold: Rows, predicted: Rows) -> bool:
    """Label columns so that only those with the same label can be partners, and guess only where labels tie.

    This is colour refinement, as used for graph isomorphism. Trying every order would take factorial time.
    """
    gold_columns, predicted_columns = _columns(gold), _columns(predicted)
    unlabelled = [0] * len(gold_columns)
    pending = [(unlabelled, unlabelled)]
    while pending:
        left, right = _refine(gold, predicted, *pending.pop())
        if sorted(left) != sorted(right):
            continue
        if _arranged(gold_columns, left) == _arranged(predicted_columns, right):
            return True
        tied = next((label for label in set(left) if len(_candidates(gold_columns, left, label)) > 1), None)
        if tied is not None:
            guessed = _single_out(left, left.index(tied))
            pending += [(guessed, _single_out(right, index)) for index in _candidates(predicted_columns, right, tied)]
    return False


def _refine(gold: Rows, predicted: Rows, left: Labels, right: Labels) -> tuple[Labels, Labels]:
    """Split the columns' labels until they are stable, or until the two sides disagree."""
    while True:
        known, names = len(set(left)), dict[Hashable, int]()
        left, right = _relabel(gold, left, names), _relabel(predicted, right, names)
        if len(set(left)) == known or sorted(left) != sorted(right):
            return left, right


def _relabel(rows: Rows, labels: Labels, names: dict[Hashable, int]) -> Labels:
    """Label each row by its cells and their columns' labels, then each column by its cells and their rows' labels."""

    def name(own: int | None, crossing: Labels, cells: Row) -> int:
        return names.setdefault((own, frozenset(Counter(zip(crossing, cells, strict=True)).items())), len(names))

    row_labels = [name(None, labels, row) for row in rows]
    return [name(label, row_labels, column) for label, column in zip(labels, _columns(rows), strict=True)]


def _arranged(columns: Sequence[Row], labels: Labels) -> Counter[Row]:
    order = sorted(range(len(columns)), key=labels.__getitem__)
    return Counter(_columns([columns[index] for index in order]))


def _candidates(columns: Sequence[Row], labels: Labels, label: int) -> Sequence[int]:
    """The positions of the columns with a label. Identical columns are interchangeable, so one stands for all."""
    return list({column: index for index, column in enumerate(columns) if labels[index] == label}.values())


def _single_out(labels: Iterable[int], position: int) -> Labels:
    return [-1 if index == position else label for index, label in enumerate(labels)]
