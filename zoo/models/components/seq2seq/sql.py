"""The `sql` task as text: the conversation and the schema in, SQL out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from zoo.data.sql.examples import Conversation, SQLPrediction
from zoo.errors import QueryError
from zoo.models.components.linking.schema import Link, index_of
from zoo.models.components.seq2seq.features import Part
from zoo.models.components.seq2seq.writing import TOO_LONG, Write
from zoo.serving.chat import Context
from zoo.sql.database import Database
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import spelled, to_sql
from zoo.sql.schema import Schema
from zoo.text.words import split_words

UTTERANCES = 5
_OUTSIDE_VALUES = re.compile(r"""('[^']*')|("[^"]*"|[^'"]+)""")


def lowered(sql: str) -> str:
    """Keywords and names in lower case, which takes far fewer tokens. SQLite ignores the case of ASCII letters only."""
    return _OUTSIDE_VALUES.sub(lambda match: match[1] or match[2].encode().lower().decode(), sql)


def turn_parts(database: Database, utterances: Sequence[str]) -> list[Part]:
    """`newest || older | table : column , column ( the words that are one of its cells ) | table ...`

    The first part is the newest utterance, and one for each table and column ends the list.
    """
    schema, said = database.schema, utterances[::-1][:UTTERANCES]
    linked: dict[int, int] = defaultdict(int)
    cells: dict[int, list[str]] = defaultdict(list)
    for words in map(split_words, said):
        for (word, item), link in sorted(index_of(database).link(words).items()):
            linked[item - 1] = max(linked[item - 1], link)
            if link == Link.WHOLE_CELL:
                cells[item - 1].append(words[word].text)
    parts = [Part(f"|| {text}" if age else text, age - UTTERANCES - len(Link)) for age, text in enumerate(said)]
    for number, table in enumerate(schema.tables):
        columns = {len(schema.tables) + column: schema.columns[column] for column in schema.columns_of(number)}
        rank = -max(linked[item] for item in (number, *columns))
        under = len(parts)
        parts.append(Part(f"| {lowered(spelled(table.name))} :", rank))
        for place, (item, column) in enumerate(columns.items()):
            text = (", " if place else "") + lowered(spelled(column.name))
            if cells[item]:
                text += f" ( {' '.join(cells[item])} )"
            parts.append(Part(text, rank if linked[item] else rank + 0.5, under))
    return parts


def turn_pairs(example: Conversation) -> Iterator[tuple[list[Part], str | None]]:
    """Each turn with the utterances before it. Earlier queries are no input."""
    schema, utterances = example.database.schema, [turn.utterance for turn in example.turns]
    for number, turn in enumerate(example.turns, 1):
        query = turn.gold(schema)
        yield turn_parts(example.database, utterances[:number]), lowered(to_sql(query, schema)) if query else None


def write_queries(write: Write, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
    """The model's texts for each turn, read as SQL."""
    outputs = write(
        [turn_parts(context.database, context.utterances) for context in contexts],
        lambda number, sql: _read(sql, 1.0, contexts[number].database.schema, []).query is not None,
    )
    return [
        [_read(sql, chance, context.database.schema, written.seen) for sql, chance in written.texts]
        if written.seen[0]
        else [SQLPrediction(None, error=TOO_LONG)]
        for context, written in zip(contexts, outputs, strict=True)
    ]


def _read(sql: str, chance: float, schema: Schema, seen: list[bool]) -> SQLPrediction:
    try:
        return SQLPrediction(parse_sql(sql, schema), chance, pruned=not all(seen[-len(schema.items) :]))
    except QueryError as error:
        return SQLPrediction(None, error=str(error))
