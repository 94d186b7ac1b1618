"""The samples of single questions and of paraphrases: invented tables, and questions from templates."""

import csv
from pathlib import Path
from random import Random

from zoo.data.sql.examples import Conversation, Paraphrase, Turn
from zoo.data.sql.paraphrases import ParaphraseReader
from zoo.data.sql.wikisql import FormReader
from zoo.sql.memory import TableDatabase
from zoo.sql.patterns import AGGREGATES, COUNT, EQUALS, NO_AGGREGATE, OPERATORS, Filter, Form
from zoo.sql.printing import to_sql
from zoo.sql.schema import Kind
from zoo.sql.tree import Value
from zoo.sql.values import literal, parse_number

_AGGREGATE_WEIGHTS = (45, 11, 11, 15, 9, 9)
_CONDITION_WEIGHTS = (7, 60, 26, 7)
"""For none to three. As in WikiSQL, a look-up by one condition is the most common question."""

_OPENINGS = ("what is the {}?", "what's the {}?", "name the {}.", "tell me the {}.", "show the {}.", "give me the {}.")
_SUBJECTS = {
    None: ("{}",),
    "max": ("highest {}", "largest {}", "maximum {}", "greatest {}"),
    "min": ("lowest {}", "smallest {}", "minimum {}", "least {}"),
    "count": ("number of {} entries", "count of {} values"),
    "sum": ("total {}", "sum of {}", "combined {}"),
    "avg": ("average {}", "mean {}", "average of {}"),
}
_OWN_OPENINGS = {
    None: ("which {} is listed?", "what {} is given?"),
    "count": ("how many {} entries are there?", "how many times is the {} listed?", "count the {} values."),
}
_RELATIONS = {
    "=": ("",),
    ">": ("more than ", "greater than ", "above ", "over ", "larger than "),
    "<": ("less than ", "smaller than ", "below ", "under ", "lower than "),
}
_CLAUSES = (
    ("when", "the {column} is {value}"),
    ("where", "{column} is {value}"),
    ("if", "the {column} is {value}"),
    ("with", "{column} {value}"),
    ("for", "the {column} {value}"),
    ("for {rows} whose", "{column} is {value}"),
)
_EQUALITY_CLAUSES = (("when", "{value} is the {column}"), ("among {rows} with", "{value} as the {column}"))


def random_form(table: TableDatabase, random: Random) -> Form:
    """A query that some row satisfies. It uses no column twice."""
    columns, rows = table.schema.columns, table.rows or ()
    (aggregate,) = random.choices(range(len(AGGREGATES)), _AGGREGATE_WEIGHTS)
    (count,) = random.choices(range(len(_CONDITION_WEIGHTS)), _CONDITION_WEIGHTS)
    any_kind = aggregate in (NO_AGGREGATE, COUNT)
    selected = random.choice([i for i, column in enumerate(columns) if any_kind or column.kind == "number"])
    row = random.choice(rows)
    filters = []
    for column in random.sample([i for i in range(len(columns)) if i != selected], count):
        cell = literal(str(row[column]), columns[column].kind)
        choices = [Filter(column, EQUALS, cell)]
        if not isinstance(cell.value, str):
            numbers = table.numbers(column)
            bounds = {">": [n for n in numbers if cell.value > n], "<": [n for n in numbers if cell.value < n]}
            choices += [
                Filter(column, i, Value(random.choice(bounds[sign])))
                for i, sign in enumerate(OPERATORS)
                if bounds.get(sign)
            ]
        filters.append(random.choice(choices))
    return Form(selected, aggregate, tuple(filters))


def random_wording(form: Form, table: TableDatabase, random: Random) -> str:
    """A question that names each column of a query, and spells each value as the query does."""
    columns, aggregate = table.schema.columns, AGGREGATES[form.head]
    openings = [random.choice(_OPENINGS).format(subject) for subject in _SUBJECTS[aggregate]]
    opening = random.choice([*openings, *_OWN_OPENINGS.get(aggregate, ())]).format(columns[form.column].label)
    equalities = all(condition.operator == EQUALS for condition in form.filters)
    link, clause = random.choice(_CLAUSES + _EQUALITY_CLAUSES if equalities else _CLAUSES)
    conditions = " and ".join(
        clause.format(
            column=columns[column].label,
            value=f"{random.choice(_RELATIONS[OPERATORS[operator]])}{value.typed or value.value}",
        )
        for column, operator, value in form.filters
    )
    scope = f"{link.format(rows=table.name)} {conditions}" if conditions else f"across all {table.name}"
    text = f"{scope}, {opening}" if random.random() < 0.2 else f"{opening[:-1]} {scope}{opening[-1]}"
    return text[0].upper() + text[1:]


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
