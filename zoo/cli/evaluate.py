"""Run a trained model over a data set, and score it."""

import argparse
import json
from itertools import chain

from zoo.cli import flags
from zoo.cli.terminal import print_scores
from zoo.errors import ConfigError
from zoo.progress import log
from zoo.text.printable import printable


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    flags.add(parser, "--data", "--split")
    flags.add_output(parser, "write the predictions in the submission format, plain or .xz")
    flags.add(parser, "--encoding", "--json")


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out and flags.Output(arguments.out, arguments.overwrite)  # Refused before the slow imports.

    from zoo.data.registry import files_of, open_readers
    from zoo.training.evaluation import costs_of, predict_split, scores_of, training_data
    from zoo.training.hardware import tune_process

    tune_process()
    model = flags.load_run(arguments)
    readers = open_readers(arguments.data or training_data(model), model, arguments.encoding)
    if out and len(readers) > 1:
        raise ConfigError("--out writes the predictions on one data set. Name it with --data.")
    if out:
        out.protect(chain([flags.find_export(arguments).folder], files_of(readers[0])))
    outcomes = [predict_split(model, reader, arguments.split) for reader in readers]
    log.info("{parameters:,} parameters, {seconds_per_example} s an example.".format(**costs_of(model, outcomes)))
    if out:
        out.write(outcomes[0].submission)
    for outcome in outcomes:
        if outcome.evaluation is None:
            log.warning(f"{outcome.reader.name} has examples without labels, so it gets predictions and no scores.")
            if not out and not arguments.json:
                print(printable(outcome.submission, lines=True), end="")
        elif not arguments.json:
            print_scores(outcome.evaluation.scores, outcome.reader.name, outcome.split)
    if arguments.json:
        print(json.dumps(scores_of(outcomes, len(readers) > 1)))
