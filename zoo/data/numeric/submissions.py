"""FinQA's submission format: a JSON list with the id and the program's tokens for each question."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from zoo.data.core.examples import keyed_predictions
from zoo.data.core.reader import Reader
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.errors import DataError, ProgramError
from zoo.programs.language import END, NONE, parse_program, program_tokens

Record = dict[str, Any]
"""An entry of a submission. Beside `id` and `predicted` it may have `retrieved`, and an `answer` in words.

The official scorer ignores both.
"""
Prediction = NumericPrediction | Record | str
"""A model's prediction, an entry of anyone's submission, or a program's text."""

_NO_PROGRAM = (NONE, END)
"""It starts with no operation. The end alone would not do, as the official scorer takes that for a valid program."""
_TOKEN = re.compile(r"[^()]*\(|[^()]+|\)")
_ENTRY = '{"id": "...", "predicted": ["add(", "1", "2", ")", "EOF"]}'


def text_tokens(program: str) -> list[str]:
    """The tokens of any text. What does not parse is cut at commas and brackets, and left for the scorer to judge."""
    try:
        return program_tokens(parse_program(program))
    except ProgramError:
        return [*(token for part in program.split(", ") for token in _TOKEN.findall(part)), END]


def submission_record(prediction: Prediction, example: PageQuestion) -> Record:
    """One example's prediction as the official scorer is given it. A record passes through unchanged."""
    if isinstance(prediction, dict):
        return prediction
    if isinstance(prediction, str):
        prediction = NumericPrediction(program=prediction)
    record = {"id": example.id, "predicted": _tokens(prediction)}
    if prediction.spans:
        record["answer"] = [f"{prediction.value:g}"] if prediction.counts else list(prediction.spans)
    return record | {"retrieved": list(prediction.retrieved)} if prediction.retrieved else record


def _tokens(prediction: NumericPrediction) -> list[str]:
    if prediction.steps:
        return program_tokens(prediction.steps)
    return text_tokens(prediction.program) if prediction.program and not prediction.error else list(_NO_PROGRAM)


class ProgramReader(Reader):
    """A data set of numeric questions over pages that is scored like FinQA."""

    task = "numeric"
    metrics = ("program_accuracy", "fact_recall")
    submission_suffix = ".json"

    def format_submission(self, predictions: Sequence[Prediction], examples: Sequence[PageQuestion]) -> str:
        """One list, with a record a line."""
        return json_list(submission_record(*pair) for pair in zip(predictions, examples, strict=True))

    def parse_submission(self, text: str, examples: Sequence[PageQuestion]) -> list[Record]:
        """The records as they stand, in the examples' order. A question without one gets a record with no program."""
        records = keyed_predictions(_entries(text), examples, "question")
        return [submission_record(records.get(example.id, NumericPrediction()), example) for example in examples]


def json_list(records: Iterable[Record]) -> str:
    """With a record a line."""
    return "[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n"


def json_entries(text: str, kind: type[list] | type[dict], shape: str) -> Iterator[tuple[str, Any]]:
    """The entries of a submission that is one JSON list, or the items of one object, each after its place."""
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError):
        entries = None
    if not isinstance(entries, kind):
        name = "list" if kind is list else "object"
        raise DataError(f"The predictions are not a JSON {name}. Write one {name}, with {shape} for each question.")
    for number, entry in enumerate(entries.items() if isinstance(entries, dict) else entries, 1):
        yield f"Entry {number:,} of the predictions", entry


def _entries(text: str) -> Iterator[tuple[str, str, Record]]:
    for place, record in json_entries(text, list, _ENTRY):
        _check(record, place)
        yield place, record["id"], record


def _check(record: Any, place: str) -> None:
    if not isinstance(record, dict) or not isinstance(record.get("id"), str):
        raise DataError(f'{place} is not an object with a text as its "id". Write {_ENTRY}.')
    if not _is_texts(record.get("predicted")):
        raise DataError(f'{place} has no list of texts as "predicted". Write {_ENTRY}.')
    if not _is_texts(record.get("answer", [])):
        raise DataError(f'{place} has no list of texts as "answer". Write ["1,380"], or leave it out.')
    if not _is_texts(record.get("retrieved", [])):
        raise DataError(f'{place} has no list of texts as "retrieved". Write ["table_2", "text_0"], or leave it out.')


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
