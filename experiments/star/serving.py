"""How fast STAR answers, how fast a large file is ready, and whether memory and answers hold under load.

Run `python -m experiments.star.serving RUN` in the checkout, on an idle machine with Linux's /proc.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import zoo
from experiments.speed.memory import memory_mb
from zoo.data import Conversation, read_examples
from zoo.training import hardware
from zoo.training.folder import checkout_commit

QUESTIONS = 1_000
THREADS = 16
ROWS = 1_000_000
ON_THE_FILE = ("How many orders are there in each city?", "What is the average price of the orders in oslo?")


def write_orders(path: Path, rows: int) -> None:
    """Ten columns as people write them: three with a value of their own in nearly every row, dates, signs and codes."""
    rng = random.Random(0)
    cities = ["Oslo", "Lima", "Zürich", "Cape Town", "Osaka", "São Paulo"]
    days = [(date(2015, 1, 1) + timedelta(day)).strftime("%d/%m/%Y") for day in range(3650)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["Order ID", "Date", "Customer", "City", "Zip", "Product", "Quantity", "Price", "Discount", "Note"]
        )
        writer.writerows(
            (
                *(number, rng.choice(days), f"Customer {rng.randrange(200_000)}", rng.choice(cities)),
                *(f"{rng.randrange(9999):05}", f"Product {rng.randrange(500)}", rng.randint(1, 20)),
                *(f"${rng.uniform(1, 20_000):,.2f}", f"{rng.randrange(40)}%", f"ref {rng.getrandbits(48):x}"),
            )
            for number in range(1, rows + 1)
        )


def ask_file(run: str, path: Path) -> None:
    """In a process of its own, so that the time includes the imports and the memory is the file's and the model's."""
    model, loaded = zoo.load(run), time.time()
    chat, turns = model.chat(path), []
    for question in ON_THE_FILE:
        started, answer = time.time(), chat.ask(question)
        turns.append({"sql": answer.sql, "rows": len(answer.rows), "seconds": time.time() - started, "at": time.time()})
    print(json.dumps({"turns": turns, "loaded": loaded, "peak_mb": memory_mb("VmHWM")}))


def large_file(run: str, rows: int) -> dict[str, Any]:
    """To the first answer: from the start of Python, and from when the model is loaded."""
    with tempfile.TemporaryDirectory() as scratch:
        write_orders(path := Path(scratch) / "orders.csv", rows)
        started = time.time()
        asked = subprocess.run(
            [sys.executable, "-m", __spec__.name, run, "--file", path], capture_output=True, check=True
        )
        found, size = json.loads(asked.stdout), round(path.stat().st_size / 1e6)
    first, second = found["turns"]
    times = {"first_answer_seconds": round(first["at"] - started, 1), "second_turn_ms": round(1000 * second["seconds"])}
    times["ready_once_loaded_seconds"] = round(first["at"] - found["loaded"], 1)
    return {"rows": rows, "file_mb": size, **times, "peak_mb": found["peak_mb"], "sql": [first["sql"], second["sql"]]}


def help_seconds() -> float:
    """The median of five."""

    def once() -> float:
        started = time.perf_counter()
        subprocess.run([Path(sys.executable).with_name("zoo"), "--help"], capture_output=True, check=True)
        return time.perf_counter() - started

    return round(median(once() for _ in range(5)), 3)


def under_load(run: str) -> dict[str, Any]:
    """SParC's dev conversations as chats, shuffled. Each database has been asked once before the clock starts."""
    model, examples = zoo.load(run), read_examples("sparc", "dev")
    random.Random(0).shuffle(examples)
    for database in {example.database for example in examples}:
        model.ask(database, "How many are there?")
    times: list[float] = []
    memory, answers = {}, []
    for example in examples:
        chat = model.chat(example.database)
        answers.append([])
        for turn in example.turns[: QUESTIONS - len(times)]:
            started, answer = time.perf_counter(), chat.ask(turn.utterance)
            times.append(1000 * (time.perf_counter() - started))
            answers[-1].append(hash(repr(answer)))
            memory |= {str(len(times)): memory_mb("VmRSS")} if len(times) in (100, 250, 500, 750, QUESTIONS) else {}

    def converse(example: Conversation) -> list[int]:
        chat = model.chat(example.database)
        return [hash(repr(chat.ask(turn.utterance))) for turn in example.turns]

    with ThreadPoolExecutor(THREADS) as pool:
        together = list(pool.map(converse, examples[: 4 * THREADS]))
    turn_ms = {"median": median(times), "p95": quantiles(times, n=20)[-1], "slowest": max(times)}
    return {
        "turn_ms": {name: round(value) for name, value in turn_ms.items()},
        "memory_mb_after_questions": memory,
        "threads": {"count": THREADS, "turns": sum(map(len, together)), "same": together == answers[: len(together)]},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--rows", type=int, default=ROWS, help="of the large file")
    parser.add_argument("--only-file", action="store_true", help="leave out the questions, which take minutes")
    parser.add_argument("--file", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.file:
        ask_file(arguments.run, arguments.file)
    else:
        machine = hardware.describe(zoo.load(arguments.run).device)
        command = "python -m experiments.star.serving RUN" + " --only-file" * arguments.only_file
        facts = {"command": command, "commit": checkout_commit(), "hardware": machine}
        measured = {"help_seconds": help_seconds(), "large_file": large_file(arguments.run, arguments.rows)}
        print(json.dumps(facts | measured | ({} if arguments.only_file else under_load(arguments.run)), indent=2))
