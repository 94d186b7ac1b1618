"""Score anyone's predictions, given by id or in the benchmark's own format."""

import argparse
from pathlib import Path

from zoo.cli import flags
from zoo.cli.terminal import print_scores
from zoo.errors import ConfigError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a benchmark, `sample`, or a JSON Lines file")
    parser.add_argument(
        "predictions",
        metavar="PREDICTIONS",
        type=Path,
        help="the submission, or JSON lines with an id and a prediction; plain or as .xz",
    )
    flags.add(parser, "--split", "--encoding", "--json")


def run(arguments: argparse.Namespace) -> None:
    from zoo.data.registry import open_readers
    from zoo.training.evaluation import score_file, scores_of

    reader, *others = open_readers(arguments.data, encoding=arguments.encoding)
    if others:
        raise ConfigError("A file of predictions answers one data set. Score each part of a mixture by itself.")
    outcome = score_file(reader, arguments.predictions, arguments.split, arguments.encoding)
    print_scores(scores_of([outcome]), reader.name, outcome.split, arguments.json)
