"""Teach SQAR new patterns without training: add labelled questions to a copy of its index."""

import argparse
from pathlib import Path

from zoo.cli import flags
from zoo.errors import ConfigError, DataError, RunError


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    parser.add_argument("file", metavar="FILE.jsonl", type=Path, help="a question with its SQL on each line")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="a new folder for the taught model")
    flags.add(parser, "--encoding")


def run(arguments: argparse.Namespace) -> None:
    from zoo.data.registry import open_readers

    out = arguments.out
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ConfigError(f"{out} is not an empty folder. Choose another --out.")
    if not arguments.file.is_file():
        raise DataError(f"{arguments.file} is not a file. Give a JSON Lines file of questions with their SQL.")
    model = flags.load_run(arguments)
    if not hasattr(model, "add_examples"):
        raise RunError(f"{arguments.run} holds no model with an index, as SQAR has. Use `zoo train --init` instead.")
    (reader,) = open_readers(str(arguments.file), model, arguments.encoding)
    added = model.add_examples(reader.read("train"))
    model.export(out)
    print(f"Added {added:,} to the stored examples, and saved the model in {out}.")
