"""What STAR loses on a large schema: SParC dev, with each database padded to 40 tables with others'.

Run `python -m experiments.star.padding RUN` in the checkout. The added tables are whole other dev databases, with their
rows and keys, in a seeded order.
"""

import argparse
import json
import random
import shutil
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import zoo
from zoo.data import Conversation, Database, read_examples
from zoo.metrics.evaluation import evaluate
from zoo.sql.schema import ForeignKey, Schema, quote
from zoo.training.folder import checkout_commit

TABLES = 40
KEYS = ("question_match", "interaction_match", "execution", "turns")


def padded(database: Database, others: Sequence[Database], folder: Path) -> Database:
    """Its own tables keep their ids, so the gold queries mean the same. A name that is taken is passed over."""
    tables, columns, keys = (
        list(database.schema.tables),
        list(database.schema.columns),
        list(database.schema.foreign_keys),
    )
    path = Path(shutil.copyfile(str(database.path), folder / f"{database.name}.sqlite"))
    with closing(sqlite3.connect(path, uri=True, isolation_level=None)) as connection:
        for other in random.Random(database.name).sample(others, len(others)):
            connection.execute("ATTACH ? AS other", (f"{other.path.resolve().as_uri()}?mode=ro",))
            moved = {}
            for index, table in enumerate(other.schema.tables):
                taken = table.name.lower() in (each.name.lower() for each in tables)
                if len(tables) < TABLES and not taken and not table.name.startswith("sqlite_"):
                    connection.execute(f"CREATE TABLE {quote(table.name)} AS SELECT * FROM other.{quote(table.name)}")
                    for column in other.schema.columns_of(index):
                        moved[column] = len(columns)
                        columns.append(replace(other.schema.columns[column], table=len(tables)))
                    tables.append(table)
            keys += [ForeignKey(((moved[a], moved[b]),)) for a, b in other.schema.key_pairs if {a, b} <= set(moved)]
            connection.execute("DETACH other")
    return Database(database.name, Schema(tuple(tables), tuple(columns), tuple(keys)), path)


def padded_examples(examples: Sequence[Conversation], folder: Path) -> list[Conversation]:
    """The same conversations over padded databases."""
    databases = list(dict.fromkeys(example.database for example in examples))
    large = {own: padded(own, [other for other in databases if other is not own], folder) for own in databases}
    return [replace(example, database=large[example.database]) for example in examples]


def measure(model: object, examples: Sequence[Conversation]) -> dict[str, float]:
    """The official scores, and the share of turns at which the schema was pruned."""
    predictions = model.predict(examples)
    scores = evaluate(("exact_match", "execution"), predictions, examples).scores
    pruned = 100 * fmean(turn.pruned for turns in predictions for turn in turns)
    tables = fmean(len(example.database.schema.tables) for example in examples)
    return {key: scores[key] for key in KEYS} | {"pruned": pruned, "tables": tables}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    trained, dev = zoo.load(parser.parse_args().run), read_examples("sparc", "dev")
    with tempfile.TemporaryDirectory() as scratch:
        found = {"plain": measure(trained, dev), "padded": measure(trained, padded_examples(dev, Path(scratch)))}
    facts = {
        "command": "python -m experiments.star.padding RUN",
        "commit": checkout_commit(),
        "trained_on": trained.trained_on,
    }
    print(json.dumps(facts | {"data": "sparc", "split": "dev", "scores": found}, indent=2))
