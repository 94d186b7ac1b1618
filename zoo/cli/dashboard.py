"""Build a W&B workspace: leaderboards, breakdowns, loss terms, throughput and predictions."""

import argparse
import os


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sample", action="store_true", help="rank runs on the bundled samples, not the benchmarks")
    parser.add_argument("--url", help="replace the panels of this view; by default a new view is made")
    parser.epilog = "WANDB_PROJECT and WANDB_ENTITY choose the project, as they do for `zoo train`."


def run(arguments: argparse.Namespace) -> None:
    from zoo.training.tracking.dashboard import BOARDS, SAMPLE_BOARDS, save_dashboard
    from zoo.training.tracking.tracker import project_name

    boards = SAMPLE_BOARDS if arguments.sample else BOARDS
    print(save_dashboard(os.environ.get("WANDB_ENTITY"), project_name(), boards, arguments.url))
