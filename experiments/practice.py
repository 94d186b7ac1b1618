"""Questions in everyday wording about public databases and CSV files, asked as `zoo ask` asks them.

They are model-written and model-labelled, and no model trains on them. A line of the file names a `database` beside
it, and has either `turns` with SQL, or one `question` with its right `rows`.
"""

import argparse
import json
import statistics
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import zoo
from zoo.data import Database
from zoo.metrics.base import percent
from zoo.metrics.sql.spider.execution import same_result
from zoo.models import SQLModel
from zoo.sql.values import parse_number
from zoo.training.folder import checkout_commit

Rows = Sequence[Sequence[Any]]


def same_rows(gold: Rows, found: Rows, ordered: bool) -> bool:
    """Columns may be in any order. Numbers agree to six digits, and a year may be text."""

    def cell(value: Any) -> Any:
        number = parse_number(value) if isinstance(value, str) and value.isdecimal() else value
        return float(f"{number:.6g}") if isinstance(number, int | float) else value

    expected, given = ([tuple(map(cell, row)) for row in rows] for rows in (gold, found))
    return same_result(expected, given, ordered=ordered)


def verdicts(model: SQLModel, file: Path) -> Iterator[dict[str, Any]]:
    """One for each turn. A conversation goes on from the model's own answers."""
    opened = cache(lambda name: Database.open(file.parent / name))
    for record in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        chat = model.chat(database := opened(record["database"]))
        for turn in record.get("turns") or [{"utterance": record["question"], "sql": ""}]:
            start = time.perf_counter()
            answer = chat.ask(turn["utterance"])
            seconds = time.perf_counter() - start
            gold = database.run(turn["sql"]).rows if turn["sql"] else record["rows"]
            right = answer.error is None and same_rows(gold, answer.rows, "order by" in turn["sql"].lower())
            trusted = not (answer.error or answer.doubt)
            yield {
                "question": turn["utterance"],
                "sql": answer.sql,
                "right": right,
                "trusted": trusted,
                "seconds": seconds,
            }


def summary(judged: list[dict[str, Any]]) -> dict[str, Any]:
    """An answer is trusted if it is shown without doubt."""
    return {
        "turns": len(judged),
        "execution": percent([turn["right"] for turn in judged]),
        "right_if_trusted": percent([turn["right"] for turn in judged if turn["trusted"]]),
        "trusted_if_right": percent([turn["trusted"] for turn in judged if turn["right"]]),
        "median_seconds": round(statistics.median(turn["seconds"] for turn in judged), 3),
    }


def main() -> None:
    """Print the scores of a run on each file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--answers", action="store_true", help="also list each answer")
    arguments = parser.parse_args()
    model, scores = zoo.load(arguments.run), {}
    for file in arguments.files:
        judged = list(verdicts(model, file))
        scores[file.stem] = summary(judged) | ({"answers": judged} if arguments.answers else {})
    print(json.dumps({"commit": checkout_commit(), "scores": scores}, indent=2))


if __name__ == "__main__":
    main()
