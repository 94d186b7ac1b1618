"""Continue a run from its last checkpoint."""

import argparse
from pathlib import Path

from zoo.cli.train import print_run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=Path, help="the run's folder")


def run(arguments: argparse.Namespace) -> None:
    from zoo.training.hardware import tune_process
    from zoo.training.loop import resume

    tune_process()
    print_run(resume(arguments.run).path)
