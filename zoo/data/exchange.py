"""Examples as plain records for a system outside TableZoo, and its predictions by their ids."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from zoo.data.caption.examples import Chart
from zoo.data.core.examples import keyed_predictions
from zoo.data.core.records import Record
from zoo.data.numeric.examples import PageQuestion
from zoo.data.sql.examples import NO_QUERY, Conversation
from zoo.errors import ConfigError, DataError
from zoo.sql.printing import spelled
from zoo.sql.schema import Schema
from zoo.tables.page import Page

_LINE = '{"id": "...", "prediction": ...}'
_TYPES = {"text": " TEXT", "number": " NUMERIC", "time": " DATETIME", "boolean": " BOOLEAN", "other": ""}


def as_record(example: Any) -> Record:
    """An example's id, its input as text, and its label, which is null where it has none."""
    if isinstance(example, Conversation):
        database, turns = example.database, [{"utterance": turn.utterance, "sql": turn.sql} for turn in example.turns]
        return {"id": example.id, "database": database.name, "schema": _statements(database.schema), "turns": turns}
    if isinstance(example, PageQuestion):
        page = "\n\n".join(_blocks(example.page))
        record = {"id": example.id, "page": page, "question": example.question, "program": example.program}
        return record | {"answer": list(example.answer), "scale": example.scale} if example.kind else record
    if isinstance(example, Chart):
        table = _markdown((example.header, *example.rows))
        return {"id": example.id, "title": example.title, "table": table, "caption": example.caption}
    raise ConfigError(f"A {type(example).__name__} cannot be dumped. Give data of the sql, numeric or caption task.")


def _statements(schema: Schema) -> str:
    """CREATE TABLE statements that SQLite runs. Spider's schemas also list SQLite's own tables."""

    def names(columns: Iterable[int]) -> str:
        return ", ".join(spelled(schema.columns[column].name) for column in columns)

    statements = []
    for index, table in enumerate(schema.tables):
        columns = schema.columns_of(index)
        parts = [names([column]) + _TYPES[schema.columns[column].kind] for column in columns]
        if primary := schema.primary_key(index):
            parts.append(f"PRIMARY KEY ({names(primary)})")
        for children, parents in (zip(*key.pairs, strict=True) for key in schema.foreign_keys):
            if children[0] in columns:
                target = spelled(schema.tables[schema.columns[parents[0]].table].name)
                parts.append(f"FOREIGN KEY ({names(children)}) REFERENCES {target} ({names(parents)})")
        if not table.is_internal:
            statements.append(f"CREATE TABLE {spelled(table.name)} ({', '.join(parts)});")
    return "\n".join(statements)


def _blocks(page: Page) -> Iterator[str]:
    """The sentences, with each table in its place among them."""
    start = 0
    for table in page.tables:
        yield from page.sentences[start : table.after]
        yield _markdown(table.rows)
        start = max(start, table.after)
    yield from page.sentences[start:]


def _markdown(rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, rows), default=0)
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] + [""] * (width - len(row)) for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (*cells[:1], ["---"] * width, *cells[1:]))


def is_by_id(text: str) -> bool:
    """Whether a file of predictions has ids, and so is in no benchmark's own format."""
    with suppress(ValueError, RecursionError):
        first = json.loads(text.lstrip().partition("\n")[0])
        return isinstance(first, dict) and "prediction" in first
    return False


def by_id(text: str, examples: Sequence[Any]) -> list[Any]:
    """One prediction for each example, from lines in any order. What is missing or null counts as wrong."""
    lines = ((f"Line {number:,} of the predictions", line) for number, line in enumerate(text.split("\n"), 1))
    found = keyed_predictions((_entry(place, line) for place, line in lines if line.strip()), examples, "example")
    return [_prediction(example, *found.get(example.id, (None, ""))) for example in examples]


def _entry(place: str, line: str) -> tuple[str, str, tuple[Any, str]]:
    with suppress(ValueError, RecursionError):
        record = json.loads(line)
        if isinstance(record, dict) and "prediction" in record and isinstance(record.get("id"), str | int):
            return place, str(record["id"]), (record["prediction"], place)
    raise DataError(f"{place} is not like {_LINE}. Write one such object on each line.")


def _prediction(example: Any, prediction: Any, place: str) -> list[str] | str:
    if not isinstance(example, Conversation):
        return _text(prediction, place)
    count = len(example.turns)
    queries = [None] * count if prediction is None else prediction if isinstance(prediction, list) else [prediction]
    if len(queries) != count:
        raise DataError(f"{place} has {len(queries)} queries for {count} turns. Give a list with one for each turn.")
    return [_text(query, place) or NO_QUERY for query in queries]


def _text(prediction: Any, place: str) -> str:
    if not isinstance(prediction, str | None):
        raise DataError(f"{place} has a prediction that is no text. Give SQL, a program or a caption, or null.")
    return prediction or ""
