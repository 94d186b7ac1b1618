"""Write conversations with SQL over a database or a table, to train on."""

import argparse
from pathlib import Path

from zoo.cli import flags
from zoo.errors import ConfigError, DataError
from zoo.progress import display, log


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="any database that `zoo ask` takes; it is only read")
    flags.add_output(parser, "one conversation a line", "FILE.jsonl", required=True)
    parser.add_argument("--count", metavar="N", type=int, default=500, help="how many; 500 by default")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="0 by default")
    flags.add(parser, "--encoding")


def run(arguments: argparse.Namespace) -> None:
    from zoo.data.sql.own import conversation_lines
    from zoo.sql.database import Database
    from zoo.sql.synthesis import synthesize

    if arguments.count < 1:
        raise ConfigError("--count must be at least 1.")
    if arguments.out.suffix.lower() != ".jsonl":
        raise ConfigError(f"--out must be a .jsonl file of its own, not {arguments.out}.")
    out = flags.Output(arguments.out, arguments.overwrite)
    out.protect([arguments.file])
    if out.path.parent.resolve() == arguments.file.resolve():
        raise ConfigError(f"{out.path} would be read as one more table of {arguments.file}. Write it elsewhere.")
    database, conversations = Database.open(arguments.file, encoding=arguments.encoding), []
    with display.get().task("Synthesising conversations", arguments.count) as task:
        for conversation in synthesize(database, arguments.count, seed=arguments.seed):
            conversations.append(conversation)
            task.update(len(conversations))
    if not conversations:
        raise DataError(
            f"No conversation can be made over {arguments.file}. It needs a table with more columns or rows."
        )
    if len(conversations) < arguments.count:
        log.warning(f"{arguments.file} is too small for {arguments.count:,} different conversations.")
    out.write(conversation_lines(out.path.parent, arguments.file, conversations, arguments.encoding))
    print(f"Wrote {len(conversations):,} conversations to {arguments.out}.")
