"""The `zoo` command. Each subcommand is a module with `configure(parser)` and `run(arguments)`.

They import the library inside `run`, so that help and mistyped flags answer at once.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from zoo.cli import (
    ask,
    calibrate,
    caption,
    dashboard,
    demo,
    download,
    dump,
    evaluate,
    listing,
    predict,
    push,
    report,
    resume,
    score,
    study,
    synthesize,
    teach,
    train,
)
from zoo.cli.flags import split_settings
from zoo.cli.terminal import showing_progress
from zoo.errors import TerminatedError, ZooError
from zoo.text.printable import printable

COMMANDS = {
    "train": train,
    "resume": resume,
    "download": download,
    "evaluate": evaluate,
    "calibrate": calibrate,
    "dump": dump,
    "score": score,
    "ask": ask,
    "caption": caption,
    "demo": demo,
    "predict": predict,
    "teach": teach,
    "push": push,
    "synthesize": synthesize,
    "study": study,
    "report": report,
    "dashboard": dashboard,
    "list": listing,
}
_TAKE_SETTINGS = ("train", "study", "download", "evaluate", "ask", "caption", "predict", "teach")
USER_ERROR = 2
INTERRUPTED = 130
TERMINATED = 143


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ZooError(f"{message}. See `{self.prog} --help`.")


def _parse(words: list[str]) -> tuple[str, argparse.Namespace]:
    parser = _Parser(prog="zoo", description="Train and use models that read tables.", allow_abbrev=False)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        command.configure(
            subparsers.add_parser(name, help=command.__doc__, description=command.__doc__, allow_abbrev=False)
        )
    if not words or words[0] not in COMMANDS:
        parser.parse_args(words[:1])  # Shows the help, or names the mistake.
    name, *rest = words
    rest, settings = split_settings(rest) if name in _TAKE_SETTINGS else (rest, {})
    # Only a command's own parser lets flags stand between its positional arguments.
    return name, subparsers.choices[name].parse_intermixed_args(rest, argparse.Namespace(settings=settings))


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A cell may hold a letter that the terminal lacks.
    try:
        name, arguments = _parse(list(sys.argv[1:] if argv is None else argv))
        with showing_progress():
            COMMANDS[name].run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has left, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ZooError, OSError) as error:
        print(f"zoo: {printable(str(error), lines=True)}", file=sys.stderr)
        return USER_ERROR
    except KeyboardInterrupt as stop:
        return TERMINATED if isinstance(stop, TerminatedError) else INTERRUPTED
    return 0
