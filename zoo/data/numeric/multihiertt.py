"""The reader of MultiHiertt (Zhao et al., 2022), and its submission format."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from zoo.data.core.examples import keyed_predictions
from zoo.data.core.reader import Benchmark, published_records
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.data.numeric.submissions import Record, json_entries, json_list, text_tokens
from zoo.errors import DataError, DownloadError, ProgramError
from zoo.programs.arithmetic import show_value
from zoo.programs.execution import execute
from zoo.programs.language import TABLE_OPERATIONS, parse_program, print_program, program_tokens
from zoo.tables.filings.html import html_grid
from zoo.tables.headers import with_header_stacked
from zoo.tables.page import Page, PageTable
from zoo.tables.reports import FILING

_MARKER = re.compile(r"## Table (\d+) ##")
_ENTRY = '{"uid": "...", "predicted_ans": "2006", "predicted_program": []}'


class MultiHiertt(Benchmark):
    """Questions over parts of annual reports, each with several tables whose headers have several levels."""

    name = folder_name = "multihiertt"
    task = "numeric"
    metrics = ("multihiertt_accuracy",)
    splits = ("train", "dev")
    reported_split = "dev"
    public = True
    submission_suffix = ".json"
    url = "https://drive.google.com/drive/folders/1ituEWZ5F7G9T9AZ0kzZZLrHNhRigHCZJ"

    def prepare(self) -> None:
        """Its publisher shares a folder, whose files have no address of their own."""
        self._path("dev")

    def _path(self, split: str) -> Path:
        if not (path := self.folder / f"{split}.json").is_file():
            raise DownloadError(f"{path.name} is not on disk. Download it from {self.url} and save it as {path}.")
        return path

    def examples(self, split: str) -> list[PageQuestion]:
        """The questions of one file."""
        with published_records(self._path(split)) as records:
            return list(map(_question, records))

    def format_submission(self, predictions: Sequence[Any], examples: Sequence[PageQuestion]) -> str:
        """One list, with a record a line."""
        return json_list(submission_record(*pair) for pair in zip(predictions, examples, strict=True))

    def parse_submission(self, text: str, examples: Sequence[PageQuestion]) -> list[Record]:
        """The records as they stand, in the examples' order."""
        records = keyed_predictions(_entries(text), examples, "question")
        return [submission_record(records.get(example.id, ""), example) for example in examples]


def submission_record(prediction: NumericPrediction | Record | str, example: PageQuestion) -> Record:
    """A text is a program if it runs, and otherwise a span.

    The official scorer runs neither a comparison nor a table operation, so their values are given as spans.
    """
    if isinstance(prediction, dict):
        return prediction
    if isinstance(text := prediction, str):
        prediction = NumericPrediction(text)
        with suppress(ProgramError):
            prediction = NumericPrediction(execute(parse_program(text), {}), text)
    assert isinstance(prediction, NumericPrediction)
    value, tokens = prediction.value, program_tokens(prediction.steps) if prediction.steps else []
    tokens = tokens or text_tokens(prediction.program or "")
    if quoted := ", ".join(prediction.spans):  # The official scorer takes 5% for 5, and knows no scale.
        value = quoted if value is None or (quoted.endswith("%") and not prediction.counts) else show_value(value)
    if isinstance(value, float) and not any(token[:-1] in TABLE_OPERATIONS for token in tokens[::4]):
        return {"uid": example.id, "predicted_ans": value, "predicted_program": tokens}
    return {"uid": example.id, "predicted_ans": "" if value is None else str(value), "predicted_program": []}


def _entries(text: str) -> Iterator[tuple[str, str, Record]]:
    for place, record in json_entries(text, list, _ENTRY):
        match record:
            case {"uid": str(key), "predicted_ans": str() | int() | float(), "predicted_program": [*tokens]} if all(
                isinstance(token, str) for token in tokens
            ) and not isinstance(record["predicted_ans"], bool):
                yield place, key, record
            case _:
                raise DataError(f"{place} is not like {_ENTRY}. Give the answer, and its program's tokens or [].")


def _question(record: dict[str, Any]) -> PageQuestion:
    sentences: list[str] = []
    tables: list[PageTable] = []
    keys: dict[str | int, str] = {}
    for place, paragraph in enumerate(record["paragraphs"]):
        if marker := _MARKER.fullmatch(paragraph.strip()):
            rows, joined = _rows(record, marker[1])
            before = sum(len(table.rows) for table in tables)
            keys |= {f"{marker[1]}-{n}": f"table_{before + max(n - joined, 0)}" for n in range(len(rows) + joined)}
            tables.append(PageTable(rows, len(sentences)))
        else:
            keys[place] = f"text_{len(sentences)}"
            sentences.append(paragraph)
    page, labels = Page(tuple(sentences), tuple(tables)), record["qa"]
    if "answer" not in labels:
        return PageQuestion(record["uid"], page, labels["question"])
    evidence = (*(cell.rpartition("-")[0] for cell in labels["table_evidence"]), *labels["text_evidence"])
    facts, answer = tuple(dict.fromkeys(keys[key] for key in evidence if key in keys)), labels["answer"]
    program = labels["program"] or None
    with suppress(ProgramError):
        program = program and print_program(parse_program(program))
    value, kind = answer if program else None, "arithmetic" if program else "span"
    return PageQuestion(record["uid"], page, labels["question"], program, value, facts, (str(answer),), kind)


def _rows(record: dict[str, Any], table: str) -> tuple[tuple[tuple[str, ...], ...], int]:
    """A table with one header row, and how many rows were joined to that. The header's cells have no description."""
    rows = html_grid(record["tables"][int(table)], f"Table {table} of {record['uid']}", FILING) or [[""]]
    described = (int(key.split("-")[1]) for key in record["table_description"] if key.startswith(f"{table}-"))
    stacked = with_header_stacked(rows, min(described, default=1))
    return stacked, len(rows) - len(stacked)
