"""Answer each line of a JSON Lines file as it is read. A bad line gets an error in its place."""

import argparse
import json
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zoo.cli import flags
from zoo.errors import RunError, ZooError
from zoo.progress import display, log

if TYPE_CHECKING:
    from zoo.data.core.own import Format, Line

FILES_KEPT_OPEN = 8
STANDARD_INPUT = Path("-")
METHODS = {"sql": "chat", "numeric": "ask", "caption": "caption"}
"""The method by which a model of each task answers."""


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    parser.add_argument("file", metavar="FILE.jsonl", type=Path, help="an example a line, or - for standard input")
    flags.add_output(parser, "a result a line; by default standard output")
    flags.add(parser, "--encoding")


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out and flags.Output(arguments.out, arguments.overwrite)  # Refused before the slow imports.

    from zoo.data.core.own import open_lines, read_lines
    from zoo.data.registry import FILES

    task, path = flags.find_export(arguments).task, arguments.file
    if task not in FILES:
        raise RunError(f"{arguments.run} holds a model of the task {task}, which has no JSON Lines format.")
    form = FILES[task].format(path.parent, FILES_KEPT_OPEN, arguments.encoding)
    replacing = out and out.path.is_file()
    if replacing:
        out.protect([flags.find_export(arguments).folder, Path("/dev/stdin") if path == STANDARD_INPUT else path])
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(open_lines(path))
        answer = partial(_answer, flags.load_run(arguments, METHODS[task]), task)
        # Each line is flushed, so a pipe's reader gets it at once, and a run that is stopped keeps what it has done.
        results = stack.enter_context(out.opened()) if out else sys.stdout
        progress, done, failed = stack.enter_context(display.get().task("Predicting", None)) if out else None, 0, 0
        for done, line in enumerate(read_lines(file, arguments.encoding), 1):
            if replacing:
                out.protect(form.files(line))
            result = _result(line, form, answer)
            failed += "error" in result
            print(json.dumps(result), file=results, flush=True)
            if progress:
                progress.update(done)
    log.info(f"Answered {done - failed:,} of {done:,} lines." + (' The others have an "error".' if failed else ""))


def _result(line: "Line", form: "Format", answer: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {"line": line.number}
    try:
        record = line.record()
        result |= {"id": record["id"]} if isinstance(record.get("id"), str | int) else {}
        return result | answer(form.example(f"line {line.number}", record))
    except (ZooError, OSError) as error:
        return result | {"error": str(error)}


def _answer(model: Any, task: str, example: Any) -> dict[str, Any]:
    from zoo.cli.answers import as_json

    if task == "sql":
        chat = model.chat(example.database)
        return {"answers": [as_json(chat.ask(turn.utterance)) for turn in example.turns]}
    if task == "numeric":
        return {"answers": [as_json(model.ask(example.page, example.question))]}
    return as_json(model.caption(example))
