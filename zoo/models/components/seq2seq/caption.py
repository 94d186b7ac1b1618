"""The `caption` task as text: the title and the table in, a caption out."""

from collections.abc import Iterator, Sequence

from zoo.captions.sheet import Sheet
from zoo.data.caption.examples import Chart
from zoo.models.components.seq2seq.features import Part
from zoo.models.components.seq2seq.model import Write
from zoo.models.tasks.caption import Draft


def chart_parts(sheet: Sheet) -> list[Part]:
    """`title | name , name | cell , cell | ...`. Of a long table it keeps the first rows and the last."""
    rows = [sheet.header, *([cell.text for cell in row] for row in sheet.rows)]
    ranks = [*range(len(rows) - 1), 1]
    return [Part(sheet.title, -1), *(Part(f"| {' , '.join(row)}", rank) for row, rank in zip(rows, ranks, strict=True))]


def chart_pairs(example: Chart) -> Iterator[tuple[list[Part], str | None]]:
    """The chart, and its caption in the benchmark's tokens."""
    yield chart_parts(Sheet(example.title, example.header, example.rows)), example.caption


def write_captions(write: Write, sheets: Sequence[Sheet]) -> list[list[Draft]]:
    """The model's texts for each chart, as words."""
    return [[text.split() for text, _ in written.texts] for written in write(list(map(chart_parts, sheets)), None)]
