"""Write a split's examples with their ids, so that any system can answer them and be scored by `zoo score`."""

import argparse
import json

from zoo.cli import flags
from zoo.errors import ConfigError
from zoo.text.printable import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a benchmark, `sample`, or a JSON Lines file")
    flags.add(parser, "--split")
    flags.add_output(parser, "an example a line, plain or .xz", "FILE.jsonl", required=True)
    flags.add(parser, "--encoding")


def run(arguments: argparse.Namespace) -> None:
    out = flags.Output(arguments.out, arguments.overwrite)  # Refused before the slow imports.

    from zoo.data.exchange import as_record
    from zoo.data.registry import files_of, open_readers

    reader, *others = open_readers(arguments.data, encoding=arguments.encoding)
    if others:
        raise ConfigError("Predictions are scored on one data set. Dump each part of a mixture by itself.")
    out.protect(files_of(reader))
    examples = reader.read(split := arguments.split or reader.scored_split)
    out.write("".join(json.dumps(as_record(example)) + "\n" for example in examples))
    print(printable(f"Wrote the {len(examples):,} examples of {reader.name} {split} to {out.path}."))
