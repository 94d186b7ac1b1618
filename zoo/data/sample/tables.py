"""The samples of single questions and of paraphrases: invented tables, and questions from templates."""

import csv
from pathlib import Path
from random import Random

from zoo.data.sample.questions import random_form, random_wording
from zoo.data.sql.examples import Conversation, Paraphrase, Turn
from zoo.data.sql.paraphrases import ParaphraseReader
from zoo.data.sql.wikisql import FormReader
from zoo.sql.memory import TableDatabase
from zoo.sql.patterns import Form
from zoo.sql.printing import to_sql
from zoo.sql.schema import Kind
from zoo.sql.values import parse_number

TABLES = {"train": ("books", "employees", "players", "races", "ships", "towns"), "dev": ("films", "mountains")}
QUESTIONS_PER_TABLE = {"train": 100, "dev": 50}
PAIRS_PER_TABLE = 34


def sample_table(name: str) -> Path:
    """The CSV file of one of the sample's tables."""
    return Path(__file__).parent / "csv" / f"{name}.csv"


class TableSample(FormReader):
    """Dev asks about tables that train does not have."""

    name = "table-sample"
    public = True

    def examples(self, split: str) -> list[Conversation]:
        """The same questions every time."""
        examples = []
        for table in map(_table, TABLES[split]):
            random = Random(f"{self.name} {table.name}")
            for i, form in enumerate(_forms(table, QUESTIONS_PER_TABLE[split], random)):
                query = form.query(table.schema)
                turn = Turn(random_wording(form, table, random), to_sql(query, table.schema), query)
                examples.append(Conversation(f"{self.name}-{table.name}-{i}", table, (turn,)))
        return examples


class ParaphraseSample(ParaphraseReader):
    """Two wordings each of questions about the training tables."""

    name = "paraphrase-sample"
    public = True

    def examples(self, split: str) -> list[Paraphrase]:
        """The same pairs every time."""
        pairs = []
        for table in map(_table, TABLES[split]):
            random = Random(f"{self.name} {table.name}")
            for i, form in enumerate(_forms(table, PAIRS_PER_TABLE, random)):
                first = second = random_wording(form, table, random)
                while second == first:
                    second = random_wording(form, table, random)
                pairs.append(Paraphrase(f"{self.name}-{table.name}-{i}", first, second))
        return pairs


def _table(name: str) -> TableDatabase:
    header, *rows = csv.reader(sample_table(name).read_text(encoding="utf-8").splitlines())
    kinds: list[Kind] = ["text" if parse_number(cell) is None else "number" for cell in rows[0]]
    return TableDatabase(name, name, header, kinds, rows)


def _forms(table: TableDatabase, count: int, random: Random) -> list[Form]:
    forms: dict[Form, None] = {}
    while len(forms) < count:
        forms[random_form(table, random)] = None
    return list(forms)
