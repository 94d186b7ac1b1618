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
from zoo.cli.outputs import Output, add_output
from zoo.errors import RunError, ZooError
from zoo.progress import display, log

if TYPE_CHECKING:
    from zoo.data.core.own import Format, Line

FILES_KEPT_OPEN = 8
STANDARD_INPUT = Path("-")

Answering = Callable[[Any], dict[str, Any]]


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    parser.add_argument("file", metavar="FILE.jsonl", type=Path, help="an example a line, or - for standard input")
    add_output(parser, "a result a line; by default standard output")
    flags.add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out and Output(arguments.out, arguments.overwrite)  # Refused before the slow imports.

    from zoo.data.core.own import open_lines, read_lines
    from zoo.data.registry import FILES

    task, path = flags.task_of(arguments), arguments.file
    if task not in FILES:
        raise RunError(f"{arguments.run} holds a model of the task {task}, which has no JSON Lines format.")
    form = FILES[task].format(path.parent, FILES_KEPT_OPEN, arguments.encoding)
    replacing = out and out.path.is_file()
    if replacing:
        out.spare([flags.export_of(arguments), Path("/dev/stdin") if path == STANDARD_INPUT else path])
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(open_lines(path))
        method, answering = _WAYS[task]
        answer = partial(answering, flags.load_run(arguments, method))
        # Each line is flushed, so a pipe's reader gets it at once, and a run that is stopped keeps what it has done.
        results = stack.enter_context(out.opened()) if out else sys.stdout
        progress, done, failed = stack.enter_context(display.get().task("Predicting", None)) if out else None, 0, 0
        for done, line in enumerate(read_lines(file, arguments.encoding), 1):
            if replacing:
                out.spare(form.files(line))
            result = _result(line, form, answer)
            failed += "error" in result
            print(json.dumps(result), file=results, flush=True)
            if progress:
                progress.update(done)
    log.info(f"Answered {done - failed:,} of {done:,} lines." + ' The others have an "error".' * bool(failed))


def _result(line: "Line", form: "Format", answer: Answering) -> dict[str, Any]:
    result: dict[str, Any] = {"line": line.number}
    try:
        record = line.record()
        result |= {"id": record["id"]} if isinstance(record.get("id"), str | int) else {}
        return result | answer(form.example(f"line {line.number}", record))
    except (ZooError, OSError) as error:
        return result | {"error": str(error)}


def _chat(model: Any, example: Any) -> dict[str, Any]:
    from zoo.cli.answers import as_json

    chat = model.chat(example.database)
    return {"answers": [as_json(chat.ask(turn.utterance)) for turn in example.turns]}


def _ask(model: Any, example: Any) -> dict[str, Any]:
    from zoo.cli.answers import as_json

    return {"answers": [as_json(model.ask(example.page, example.question))]}


def _caption(model: Any, example: Any) -> dict[str, Any]:
    from zoo.cli.answers import as_json

    return as_json(model.caption(example))


_WAYS = {"sql": ("chat", _chat), "numeric": ("ask", _ask), "caption": ("caption", _caption)}
"""For each task, the model's method that is needed, and how it answers an example."""
