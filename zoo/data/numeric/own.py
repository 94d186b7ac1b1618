"""Numeric questions as JSON Lines. The label is a program, or an answer in the page's words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from zoo.data.core.examples import check_question
from zoo.data.core.own import Format, OwnData, inline_grid, optional, required
from zoo.data.core.records import Record, from_plain, to_plain
from zoo.data.numeric.examples import DECLINE, NO_ANSWER, SPAN, SPANS, PageQuestion
from zoo.data.numeric.facts import as_quoted, program_facts
from zoo.data.numeric.submissions import ProgramReader
from zoo.errors import DataError
from zoo.programs.execution import execute, literal_value
from zoo.programs.language import parse_program, print_program
from zoo.tables.markdown import parse_page
from zoo.tables.page import Page
from zoo.tables.reports import TABLES, TEXT, page_of, read_page
from zoo.text.mentions import read_cell


class Questions(Format):
    """A page is a file's path, or an object with its `text` and its `tables`."""

    key = "page"
    shape = '{"page": "report.md", "question": "...", "program": "subtract(1380, 1200), divide(#0, 1200)"}'
    example_type = PageQuestion
    columns: ClassVar = {
        "id": str,
        "page": Page,
        "question": str,
        "program": str,
        "value": str,
        "facts": tuple[str, ...],
        "answer": tuple[str, ...],
        "kind": str,
        "scale": str,
        "counted": tuple[str, ...],
    }

    def is_stored(self, record: Record) -> bool:
        """A stored page has `sentences` in place of `text`."""
        page = record.get(self.key)
        return isinstance(page, dict) and page.get("sentences") is not None and page.get("text") is None

    def completed(self, example: PageQuestion) -> PageQuestion:
        """A program gives its value and its facts, as it does in a record."""
        if example.labelled or example.program is None:
            return example
        return self.read(example.id, next(self.records([example])), example.id)

    def records(self, examples: Sequence[PageQuestion]) -> Iterator[Record]:
        """A value is written as text, since it may be a number, "yes" or "no"."""
        for example in examples:
            yield to_plain(example) | {"value": None if example.value is None else str(example.value)}

    def open(self, *fields: Any) -> Page:
        """Those of `source`, then the path of a text or None."""
        return read_page(
            self.path(fields[0]), table=fields[1], encoding=fields[2], text=fields[3] and self.path(fields[3])
        )

    def example(self, key: str, record: dict[str, Any]) -> PageQuestion:
        """The page and the question."""
        check_question(question := required(record, "question"), "page")
        if self.is_stored(record):
            return PageQuestion(key, from_plain(Page, record[self.key], self.key), question)
        if isinstance(source := required(record, self.key, str, dict), dict):
            return PageQuestion(key, _inline_page(source), question)
        return PageQuestion(key, self.opened(*self.source(record), optional(record, "text")), question)

    def labelled(self, example: PageQuestion, record: dict[str, Any]) -> PageQuestion:
        """The program must run, on numbers that the page or the question has. A stored `value` is trusted."""
        if self.is_stored(record) and (kind := optional(record, "kind")):
            answer = from_plain(self.columns["answer"], record.get("answer") or [], "answer")
            counted = from_plain(self.columns["counted"], record.get("counted") or [], "counted")
            example = replace(example, answer=answer, kind=kind, scale=optional(record, "scale") or "", counted=counted)
        if (text := optional(record, "program")) is None:
            return _stored_labels(example, record) if example.kind else _with_answer(example, record)
        if self.is_stored(record) and optional(record, "value"):
            return _stored_labels(replace(example, program=text), record)
        program = parse_program(text)
        rows = {name: [literal_value(cell) or 0.0 for cell in cells] for name, *cells in plain_rows(example.page)}
        value = execute(program, rows)
        return replace(example, program=print_program(program), value=value, facts=program_facts(example, program))


def _stored_labels(example: PageQuestion, record: dict[str, Any]) -> PageQuestion:
    facts, value = from_plain(tuple[str, ...], record.get("facts") or [], "facts"), optional(record, "value")
    return replace(example, value=value and _number_or_word(value), facts=facts)


def _with_answer(example: PageQuestion, record: dict[str, Any]) -> PageQuestion:
    """An answer is a text or a number of the page, or a list of these."""
    given = record.get("answer")
    listed = given if isinstance(given, list) else [] if given in (None, "") else [given]
    if any(isinstance(each, bool) or not isinstance(each, str | int | float) for each in listed):
        raise DataError('"answer" must be a text or a number of the page, or a list of these.')
    if not (texts := tuple(str(each).strip() for each in listed)):
        return example
    if texts == (DECLINE,):
        return replace(example, kind=NO_ANSWER)
    texts = tuple(as_quoted(example.page, text) for text in texts)
    return replace(example, answer=texts, kind=SPAN if len(texts) == 1 else SPANS)


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _inline_page(source: dict[str, Any]) -> Page:
    text, tables = optional(source, "text"), optional(source, "tables", list) or []
    if not (text or tables):
        raise DataError('"page" has neither "text" nor "tables".')
    if len(text or "") > TEXT.size:
        raise DataError(f"The page's text is over the limit of {TEXT.size:,} characters. {TEXT.cure}")
    grids = [("", inline_grid(rows, f"Table {number}", TABLES)) for number, rows in enumerate(tables, 1)]
    return page_of(parse_page(text) if text else Page(), grids, "The page")


def plain_rows(page: Page) -> list[list[str]]:
    """Each row of numbers, under each name that a table operation may call it by, as a program spells them."""
    rows = []
    for number, (name, *cells) in enumerate(row for table in page.tables for row in table.rows):
        literals = [words[0].literal for cell in cells if (words := read_cell(cell, page.decimal))]
        rows += [[alias, *literals] for alias in (name, f"{name} [table_{number}]") if literals and all(literals)]
    return rows


class QuestionFile(OwnData, ProgramReader):
    """It is scored like FinQA, with the page's numbers read as people write them."""

    format = Questions
    metrics = ("page_accuracy", "fact_recall")
