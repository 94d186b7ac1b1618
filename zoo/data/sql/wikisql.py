"""WikiSQL (Zhong et al., 2017): its reader, and its submissions, a JSON object a line with column indices."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from zoo.data.core.downloads import Archive
from zoo.data.core.reader import Benchmark, Reader, as_published
from zoo.data.sql.examples import Conversation, SQLPrediction, Turn, text_or_tree
from zoo.errors import DataError
from zoo.files import read_text
from zoo.progress import log
from zoo.sql.memory import TableDatabase
from zoo.sql.patterns import AGGREGATES, OPERATORS, Filter, Form, form_of
from zoo.sql.printing import to_sql
from zoo.sql.tree import Value
from zoo.sql.values import literal, parse_number
from zoo.text.words import split_words

Record = dict[str, Any]
"""A line of a submission: `{"query": {"sel": 0, "agg": 0, "conds": [[1, 0, "Oslo"]]}}`, or `{"error": "..."}`."""
Predictions = Sequence[SQLPrediction | Record | str]
"""One per turn: a model's prediction, a line of anyone's submission, or SQL text."""


def submission_record(predictions: Predictions, example: Conversation) -> Record:
    """One example's prediction as the official scorer is given it. A record passes through unchanged."""
    if len(predictions) != 1 or len(example.turns) != 1:
        raise DataError(f"WikiSQL's format takes single questions. Give {example.id} one turn and one prediction.")
    prediction, schema = predictions[0], example.database.schema
    if isinstance(prediction, dict):
        return prediction
    if isinstance(prediction := text_or_tree(prediction), str):
        prediction = SQLPrediction(Turn("", prediction).gold(schema), error="The SQL cannot be read.")
    if prediction.query is None:
        return {"error": prediction.error or "There is no query."}
    if (form := form_of(prediction.query, schema)) is None:
        return {"error": "WikiSQL's language cannot express the query."}
    return _record(form, example.turns[0].utterance)


def gold_record(example: Conversation) -> Record:
    """The gold query of a single question, with its values as they were published."""
    turn, schema = example.turns[0], example.database.schema
    if (form := form_of(turn.gold(schema), schema)) is None:
        raise DataError(f"To be scored like WikiSQL, {example.id} needs gold SQL that WikiSQL's language can express.")
    return _record(form, "" if turn.query else turn.utterance)  # SQL text has lost the spelling of its numbers.


def _record(form: Form, question: str) -> Record:
    conditions = [[test.column, test.operator, _spelling(test.value, question)] for test in form.filters]
    return {"query": {"sel": form.column, "agg": form.head, "conds": conditions}}


def _spelling(value: Value, question: str) -> str:
    """Values are compared as text, so 9563 is wrong where the question says 9,563."""
    plain = str(value.value)
    if value.typed or isinstance(value.value, str):
        return value.typed or plain
    words = [word.text for word in split_words(question) if parse_number(word.text) == value.value]
    return plain if plain in words or not words else words[0]


class FormReader(Reader):
    """A data set of single questions over one table that is scored like WikiSQL."""

    task = "sql"
    metrics = ("logical_form", "table_execution")
    submission_suffix = ".jsonl"

    def format_submission(self, predictions: Sequence[Predictions], examples: Sequence[Conversation]) -> str:
        """A record a line."""
        pairs = zip(predictions, examples, strict=True)
        return "".join(json.dumps(submission_record(turns, example)) + "\n" for turns, example in pairs)

    def parse_submission(self, text: str, examples: Sequence[Conversation]) -> list[list[Record]]:
        """The records as they stand, be they queries or not. A short file is filled with errors; a long one refused."""
        lines = text.rstrip().split("\n") if text.strip() else []
        records = [_submitted(line, number) for number, line in enumerate(lines, 1)]
        if (missing := len(examples) - len(records)) < 0:
            raise DataError(
                f"Line {len(examples) + 1:,} of the predictions is one too many: {self.name} has {len(examples):,} "
                "questions here. Check the data and the split."
            )
        if missing:
            log.warning(f"Predictions are missing for {missing:,} of the questions. They count as wrong.")
        return [[record] for record in records] + [[{"error": "The line is missing."}] for _ in range(missing)]


def _submitted(line: str, number: int) -> Record:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise DataError(
            f"Line {number:,} of the predictions is not a JSON object. "
            'Write {"query": {"sel": 0, "agg": 0, "conds": []}} or {"error": "why"} for each question.'
        )
    return record


T = TypeVar("T")

TABLE = "data"
"""The tables have no names, only ids."""


class WikiSQL(Benchmark, FormReader):
    """Single questions, each over one table from Wikipedia."""

    name = folder_name = "wikisql"
    public = True
    url = "https://github.com/salesforce/WikiSQL/raw/master/data.tar.bz2"

    def prepare(self) -> None:
        """Fetch the archive unless its files are there."""
        layout = tuple(f"{split}{kind}.jsonl" for split in self.splits for kind in ("", ".tables"))
        Archive("wikisql.tar.bz2", self.url, layout).provide(self.folder)

    def tables(self, split: str) -> dict[str, TableDatabase]:
        """A split's tables by their ids."""
        path = self.folder / f"{split}.tables.jsonl"
        return {table.name: table for table in _parse(path, read_text(path), _table)}

    def examples(self, split: str) -> list[Conversation]:
        """Conversations of one turn. An id ends in its line of the file, counted from 0."""
        files = self.folder / f"{split}.tables.jsonl", self.folder / f"{split}.jsonl"
        questions = _questions(*files, *map(read_text, files))
        return [Conversation(f"{self.name}-{split}-{i}", table, (turn,)) for i, (table, turn) in enumerate(questions)]


class WikiSQLPart(WikiSQL):
    """For a model that is too slow for the whole: the training split, and a fixed random part of the others."""

    name = "wikisql-1000"

    def examples(self, split: str) -> list[Conversation]:
        """They keep their ids and their order."""
        whole = WikiSQL().examples(split)
        return whole if split == "train" else [whole[line] for line in lines_of_part(len(whole))]


def lines_of_part(count: int) -> list[int]:
    """Which of so many questions `wikisql-1000` has, counted from 0."""
    return sorted(Random(0).sample(range(count), min(count, 1_000)))


@lru_cache(maxsize=1)
def _questions(tables_file: Path, file: Path, tables_text: str, text: str) -> list[tuple[TableDatabase, Turn]]:
    """The latest split is kept while its files are the same. A run reads it to check it, and at once again to train."""
    tables = {table.name: table for table in _parse(tables_file, tables_text, _table)}
    return _parse(file, text, lambda record: _question(record, tables))


def _parse(path: Path, text: str, convert: Callable[[dict[str, Any]], T]) -> list[T]:
    converted = []
    for number, line in enumerate(text.split("\n"), 1):
        with as_published(f"{path}, line {number}"):
            converted += [convert(json.loads(line))] if line.strip() else []
    if not converted:
        raise DataError(f"{path} is empty. Get a fresh copy.")
    return converted


def _table(record: dict[str, Any]) -> TableDatabase:
    header, rows = record["header"], record.get("rows")
    if any(len(row) != len(header) for row in rows or ()):
        raise ValueError("a row is not as long as the header")
    return TableDatabase(
        record["id"], TABLE, header, ["number" if kind == "real" else "text" for kind in record["types"]], rows
    )


def _question(record: dict[str, Any], tables: dict[str, TableDatabase]) -> tuple[TableDatabase, Turn]:
    table = tables[record["table_id"]]
    if (gold := record.get("sql")) is None:
        return table, Turn(record["question"])
    columns = table.schema.columns
    # Python would read a negative index from the end, and so give another query.
    if min([gold["sel"], gold["agg"], *(index for condition in gold["conds"] for index in condition[:2])]) < 0:
        raise ValueError("an index is negative")
    if gold["agg"] >= len(AGGREGATES) or any(condition[1] >= len(OPERATORS) for condition in gold["conds"]):
        raise ValueError("an aggregate or an operator is none of WikiSQL's")
    filters = (Filter(c, operator, literal(str(value), columns[c].kind)) for c, operator, value in gold["conds"])
    query = Form(gold["sel"], gold["agg"], tuple(filters)).query(table.schema)
    return table, Turn(record["question"], to_sql(query, table.schema), query)
