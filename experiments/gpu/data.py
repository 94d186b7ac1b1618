"""The bundled samples, filled up with made-up words to the lengths of the benchmarks' training examples.

Each tuple of sizes has the middles of a benchmark's six sextiles.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import product
from random import Random

from zoo.data.caption.examples import Chart
from zoo.data.numeric.examples import PageQuestion
from zoo.data.sample.charts import ChartSample
from zoo.data.sample.conversations import ConversationSample, sample_file
from zoo.data.sample.pages import PageSample
from zoo.data.sample.tables import TableSample
from zoo.data.sql.examples import Conversation
from zoo.files import atomic, cache_folder
from zoo.sql.database import Database

SCHEMA_COLUMNS = (11, 15, 19, 26, 40, 64)
"""Of SParC and of Spider alike."""
TABLE_COLUMNS = 5
PAGE_SENTENCES = (10, 17, 21, 24, 28, 37)
SENTENCE_WORDS = (3, 15, 21, 27, 34, 49)
CHART_ROWS = (4, 8, 11, 13, 19, 31)
CHART_COLUMNS = (2, 2, 2, 2, 2, 4)
CAPTION_WORDS = (34, 41, 47, 55, 66, 84)
COMMON_WORDS = 200
"""Schemas and pages draw on so few that the tokenizers hold each as one piece."""

_WORDS = ["".join(letters) for letters in product("bdgklmnprstv", "aeiou", repeat=2)]


def _filler(count: int, random: Random, choices: int | None = COMMON_WORDS) -> str:
    return " ".join(random.choices(_WORDS[:choices], k=count))


@cache
def _widened(name: str, columns: int) -> Database:
    """One of the sample's databases, with further tables until it has about so many columns."""
    source, random = sample_file(name), Random(name)
    path = cache_folder() / "widened" / source.parent.name / f"{name}_{columns}.sqlite"
    if not path.exists():
        tables = round((columns - len(Database.open(source).schema.columns)) / TABLE_COLUMNS)
        with atomic(path) as draft, closing(sqlite3.connect(shutil.copy(source, draft))) as connection:
            for table in random.sample(_WORDS[:COMMON_WORDS], max(tables, 0)):
                names = [f"{word}_name" for word in random.sample(_WORDS[:COMMON_WORDS], TABLE_COLUMNS - 1)]
                connection.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {' TEXT, '.join(names)} TEXT)")
    return Database.open(path)


class Conversations(ConversationSample):
    """In the place of SParC, CoSQL and Spider."""

    name = "long-conversations"

    def examples(self, split: str) -> list[Conversation]:
        """Each of the sample's databases comes in every width."""
        return [
            replace(example, database=_widened(example.database.name, SCHEMA_COLUMNS[number % len(SCHEMA_COLUMNS)]))
            for number, example in enumerate(super().examples(split))
        ]


class Pages(PageSample):
    """In the place of FinQA."""

    name = "long-pages"

    def examples(self, split: str) -> list[PageQuestion]:
        """The further sentences come last, so the facts keep their keys."""
        random, examples = Random(split), []
        for example in super().examples(split):
            page, missing = example.page, random.choice(PAGE_SENTENCES) - len(example.page.sentences)
            lengths = (random.choice(SENTENCE_WORDS[2:]) for _ in range(missing))  # The sample's own are short.
            further = [f"{_filler(length, random)} ." for length in lengths]
            examples.append(replace(example, page=replace(page, sentences=(*page.sentences, *further))))
        return examples


class Charts(ChartSample):
    """In the place of Chart2Text."""

    name = "long-charts"

    def examples(self, split: str) -> list[Chart]:
        """With further rows and columns, and a longer caption."""
        random, examples = Random(split), []
        for chart in super().examples(split):
            width, said = random.choice(CHART_COLUMNS), chart.caption or ""
            header = (*chart.header, *random.sample(_WORDS, width - len(chart.header)))
            rows = [*chart.rows, *((_filler(1, random),) for _ in range(random.choice(CHART_ROWS) - len(chart.rows)))]
            rows = [(*row, *(str(random.randrange(900)) for _ in range(width - len(row)))) for row in rows]
            caption = f"{said} {_filler(random.choice(CAPTION_WORDS) - len(said.split()), random, None)}"
            examples.append(replace(chart, header=header, rows=tuple(rows), caption=caption))
        return examples


STAND_INS = {
    **dict.fromkeys(("sparc", "spider", "spider+sparc+cosql"), f"{__name__}.Conversations"),
    "wikisql": TableSample.name,  # Its tables and questions are as long as WikiSQL's already.
    "finqa": f"{__name__}.Pages",
    "chart2text": f"{__name__}.Charts",
}


def texts() -> Iterator[str]:
    """What the random networks' tokenizers are made from."""
    yield from [" ".join(_WORDS[:COMMON_WORDS])] * 100
    for example in (*ConversationSample().read("train"), *TableSample().read("train")):
        yield from (item.label for item in example.database.schema.items)
        yield from (f"{turn.utterance} {(turn.sql or '').lower()}" for turn in example.turns)
    for question in PageSample().read("train"):
        yield from (question.question, *question.page.sentences)
        yield from (" ".join(row) for table in question.page.tables for row in table.rows)
