"""What the page shows, as HTML. All text goes through `views.html`, which escapes it.

Pictures and downloads stand in the HTML itself, so the server has no file to hand out.
"""

import csv
import io
import re
from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import jinja2
from markupsafe import Markup

from zoo.data.caption.examples import CaptionPrediction, Chart
from zoo.data.numeric.examples import NumericPrediction
from zoo.errors import DataError, QueryError
from zoo.serving import wording
from zoo.serving.chat import Answer
from zoo.serving.pictures import save_picture
from zoo.sql.database import Database
from zoo.sql.schema import quote
from zoo.tables.page import Page
from zoo.text.printable import printable

TABLES_SHOWN = 30
COLUMNS_SHOWN = 30
FIRST_ROWS = 5
SENTENCES_SHOWN = 20

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
)
_TEMPLATES.globals["wording"] = wording


def _show(macro: str, **values: Any) -> str:
    return str(getattr(_TEMPLATES.get_template("views.html").module, macro)(**values))


@dataclass(frozen=True)
class Shown:
    """Part of a table, as rows of cells that are marked or not. The header is the first."""

    title: str
    rows: list[list[tuple[str, bool]]]
    note: str = ""


def excerpt(
    title: str, rows: Sequence[Sequence[Any]], marked: Collection[tuple[int, int]] = (), first: int = wording.ROWS_SHOWN
) -> Shown:
    """The header, which is row 0, the first rows and columns, and all that have a marked cell."""
    width = max(map(len, rows))
    kept = sorted({*range(min(len(rows), first + 1)), *(row for row, _ in marked)})
    columns = sorted({*range(min(width, COLUMNS_SHOWN)), *(column for _, column in marked)})
    cells = [
        [(wording.shown_cell(rows[row][c]) if c < len(rows[row]) else "", (row, c) in marked) for c in columns]
        for row in kept
    ]
    parts = ((len(kept) - 1, len(rows) - 1, "rows"), (len(columns), width, "columns"))
    return Shown(title, cells, " ".join(f"{some} of {whole:,} {unit}." for some, whole, unit in parts if some < whole))


def problem(message: str) -> str:
    """An error."""
    return _show("problem", message=message)


def reading(names: list[str], notices: list[str], shown: str) -> str:
    """The open files, with what their reader said and found."""
    return _show("reading", names=names, notices=notices, shown=Markup(shown))


def database(source: Database) -> str:
    """Each table's columns with their kinds and first rows, and the keys."""
    schema, tables = source.schema, []
    for number, table in enumerate(schema.tables[:TABLES_SHOWN]):
        columns, rows = [schema.columns[column] for column in schema.columns_of(number)], []
        with suppress(QueryError):  # A view may be slow or broken, and a question about it will say so.
            names = ", ".join(quote(column.name) for column in columns)
            rows = source.run(f"SELECT {names} FROM {quote(table.name)} LIMIT {FIRST_ROWS}", seconds=1.0).rows
        tables.append(excerpt(table.name, [[f"{column.name} ({column.kind})" for column in columns], *rows]))
    named = [f"{schema.tables[column.table].name}.{column.name}" for column in schema.columns]
    keys = [f"{named[child]} refers to {named[parent]}." for key in schema.foreign_keys for child, parent in key.pairs]
    rows_said = "with their first rows" if source.has_rows else "without rows, so questions get only their SQL"
    summary = f"{_tables(len(schema.tables))}, {rows_said}."
    return _show("contents", summary=summary, tables=tables, heading="Keys", lines=keys[:TABLES_SHOWN])


def page(source: Page) -> str:
    """Its tables and first sentences."""
    tables = [excerpt(_title(source, n), table.rows) for n, table in enumerate(source.tables[:TABLES_SHOWN])]
    summary = f"{_tables(len(source.tables))} and {_count(len(source.sentences), 'sentence')}."
    lines = source.sentences[:SENTENCES_SHOWN]
    return _show("contents", summary=summary, tables=tables, heading="First sentences", lines=lines)


def chart(source: Chart) -> str:
    """Its title and cells."""
    summary = f"{_count(len(source.rows), 'row')} and {_count(len(source.header), 'column')}."
    return _show("contents", summary=summary, tables=[excerpt(source.title, [source.header, *source.rows])])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _tables(number: int) -> str:
    return _count(number, "table") + f" (the first {TABLES_SHOWN} are shown)" * (number > TABLES_SHOWN)


def _title(source: Page, number: int) -> str:
    table = source.tables[number]
    place = f" ({table.place})" if table.place and not (table.title and table.title in table.place) else ""
    return ": ".join(filter(None, [f"Table {number + 1}", table.title])) + place


def query_turn(question: str, answers: Mapping[str, Answer], has_rows: bool) -> str:
    """Each model's SQL, sentence and rows."""
    cards = {}
    for name, answer in answers.items():
        listed = has_rows and answer.error is None
        table = excerpt("", [answer.columns, *answer.rows[: wording.ROWS_SHOWN]]) if listed else None
        download = _embedded("text/csv", as_csv(answer)) if listed else None
        cards[name] = Markup(_show("query", answer=answer, table=table, download=download))
    return _show("turn", question=question, cards=cards)


def as_csv(answer: Answer) -> bytes:
    """For a spreadsheet: an apostrophe keeps a text from being run as a formula, and Excel needs the BOM."""

    def cell(value: Any) -> Any:
        formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
        return f"'{value}" if formula else wording.plain_cell(value)

    # Where the list separator is a semicolon, an unquoted text would be split there, and its rest could be a formula.
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(cell, row) for row in (answer.columns, *answer.rows))
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _embedded(kind: str, content: bytes) -> Markup:
    return Markup(f"data:{kind};base64,{b64encode(content).decode()}")


def number_turn(question: str, answers: Mapping[str, NumericPrediction], source: Page) -> str:
    """Each model's value and working, and the tables that it cites."""
    cards = {
        name: Markup(_show("number", answer=answer, question=question, tables=list(cited_tables(answer, source))))
        for name, answer in answers.items()
    }
    return _show("turn", question=question, cards=cards)


def cited_tables(answer: NumericPrediction, source: Page) -> Iterator[Shown]:
    """Each table of the evidence, with its cells marked."""
    marked: dict[int, set[tuple[int, int]]] = {}
    for evidence in answer.evidence:
        if evidence.table is not None:
            rows = source.tables[evidence.table].rows
            row = source.row_of(evidence.table, evidence.fact)
            cells = enumerate(zip_longest(rows[0], rows[row], fillvalue=""))
            found = {(row, column) for column, cell in cells if cell == (evidence.column, evidence.text)}
            marked.setdefault(evidence.table, set()).update(found)
    for number, places in marked.items():
        yield excerpt(_title(source, number), source.tables[number].rows, places)


def captions(source: Chart, written: Mapping[str, CaptionPrediction]) -> str:
    """Each model's caption, with the chart and the table in which its cells are marked."""
    cards = {}
    for name, caption in written.items():
        picture = None
        with suppress(DataError):  # A table without numbers has no chart.
            save_picture(source, caption, drawn := io.BytesIO(), "png", text=False)
            picture = _embedded("image/png", drawn.getvalue())
        table = excerpt("", [source.header, *source.rows], {(cell.row + 1, cell.column) for cell in caption.cells})
        cards[name] = Markup(_show("caption", caption=caption, picture=picture, table=table))
    return _show("turn", question=source.title, cards=cards)
