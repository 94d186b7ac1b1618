"""Execution match on a database, and on the variants of it that make its test suite."""

import re
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from zoo.errors import QueryError
from zoo.metrics.sql.spider.parser import fill_placeholders
from zoo.sql.database import Database
from zoo.sql.execution import Result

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

    def name(label: int | None, crossing: Labels, cells: Row) -> int:
        return names.setdefault((label, frozenset(Counter(zip(crossing, cells, strict=True)).items())), len(names))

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


GOLD_SECONDS = 30.0
GOLD_ROWS = 1_000_000
# A prediction gets this long on top of twice the gold's time, so a slow question does not fail a right answer.
PREDICTION_SECONDS = 5.0

_SPACED_OPERATOR = re.compile(r"([<>!]) =")
# The official pattern takes the spaces after the call too, which glues 2020 to the next word.
_CURRENT_YEAR = re.compile(r"year\s*\(\s*curdate\s*\(\s*\)\s*\)\s*", re.IGNORECASE)
_LEXEME = re.compile(r"""'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^]]*]?|--[^\n]*|/\*.*?(?:\*/|\Z)|[\w$]+|.""", re.DOTALL)


@dataclass(frozen=True)
class ExecutionVerdict:
    """Whether the results match, and whether each query ran in time after the official rewrites."""

    match: bool
    runs: bool
    gold_runs: bool


def execution_match(gold: str, predicted: str, database: Database, suite: bool = True) -> ExecutionVerdict:
    """Run both queries and compare their results. A query that fails gives no match, and no exception.

    With its test `suite`, the verdict is that of the first file on which the two do not match.
    """
    gold, predicted = _rewrite(gold), _rewrite(fill_placeholders(predicted))
    for variant in (database, *(variants(database) if suite else ())):
        if not (verdict := compare_results(gold, predicted, variant)).match:
            break
    return verdict


def _rewrite(sql: str) -> str:
    """The first statement as the official scorer runs it: operators closed up, no DISTINCT, and the year 2020."""
    kept = []
    for lexeme in _LEXEME.findall(_SPACED_OPERATOR.sub(r"\1=", sql)):
        if lexeme == ";":
            break
        if lexeme.lower() != "distinct":
            kept.append(lexeme)
    return _CURRENT_YEAR.sub("2020", "".join(kept))


def variants(database: Database) -> list[Database]:
    """The further files in the layout `database/<db>/<db>.sqlite`. Other folders may hold anything."""
    path = database.path
    if path is None or path.parts[-3:] != ("database", path.stem, f"{path.stem}.sqlite"):
        return []
    others = sorted(other for other in path.parent.glob("*.sqlite") if other != path and other.is_file())
    return [Database(database.name, database.schema, other) for other in others]


def compare_results(gold: str, predicted: str, database: Database) -> ExecutionVerdict:
    """The verdict on two queries as they stand, on one database."""
    start = time.monotonic()
    expected = _run(database, gold, GOLD_SECONDS, GOLD_ROWS)
    if expected is None or expected.truncated:
        runs = _run(database, predicted, PREDICTION_SECONDS, 0) is not None
        return ExecutionVerdict(match=False, runs=runs, gold_runs=False)
    # One row more than the gold's already settles it, which keeps a join without ON cheap.
    found = _run(database, predicted, PREDICTION_SECONDS + 2 * (time.monotonic() - start), len(expected.rows))
    ordered = "order by" in gold.lower()  # Officially a text search, which also hits subqueries and strings.
    match = found is not None and not found.truncated and same_result(expected.rows, found.rows, ordered=ordered)
    return ExecutionVerdict(match=match, runs=found is not None, gold_runs=True)


def _run(database: Database, sql: str, seconds: float, max_rows: int) -> Result | None:
    try:
        result = database.run(sql, seconds=seconds, max_rows=max_rows)
    except QueryError:
        return None
    # The official scorer drops the bytes that are not UTF-8, where a database leaves a mark.
    rows = [tuple(cell.replace("\ufffd", "") if isinstance(cell, str) else cell for cell in row) for row in result.rows]
    return replace(result, rows=rows)
