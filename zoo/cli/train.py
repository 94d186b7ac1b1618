"""Train a model through all its stages, and score it."""

import argparse
from pathlib import Path

import zoo
from zoo.cli import flags
from zoo.cli.terminal import print_scores


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", nargs="?", help="a name from `zoo list`, or a class path")
    flags.add(parser, "--data", "--preset")
    parser.add_argument("--config", metavar="FILE", help="YAML settings, such as a run's config.yaml")
    parser.add_argument("--init", metavar="RUN", help="start from this run's weights, and skip the earlier stages")
    parser.add_argument("--out", metavar="DIR", help="the run's folder; by default a new one under runs/")
    parser.add_argument("--resume", action="store_true", help="continue the run in --out if there is one")
    parser.add_argument("--seed", metavar="N", type=int, help="0 by default")
    flags.add(parser, "--encoding")
    parser.add_argument("--monitor", metavar="KEY", help="export the best weights by a dev score, like val/execution")
    parser.add_argument("--patience", metavar="N", help="stop after N validations in a row that do not improve it")
    flags.add(parser, "--split")
    parser.add_argument("--print_config", action="store_true", help="print the resolved settings, and train nothing")
    parser.epilog = (
        "Any setting is a flag too: --model.X for the last stage, --data.X and --trainer.X for every stage, "
        "--stages.NAME.X for one, as in --stages.pretrain.skip true, --checkpoint_every STEPS, "
        "in place of every 15 minutes, "
        "--gradient_checkpointing true, which saves memory, "
        "--wandb_text true, which lets W&B have the text of data without an open licence, such as your own, "
        "and --wandb_export true, the model."
    )


def run(arguments: argparse.Namespace) -> None:
    from zoo.training.hardware import tune_process

    options = dict(vars(arguments))
    if options.pop("print_config"):
        _print_config(arguments)
        return
    tune_process()
    print_run(zoo.train(**options).path)


def _print_config(arguments: argparse.Namespace) -> None:
    from zoo.training.config.request import Request
    from zoo.training.loop import preview

    named = {key: getattr(arguments, key) for key in ("model", "data", "preset", "config", "init", "seed", "settings")}
    request = Request(**named).with_settings({"data.encoding": arguments.encoding, "split": arguments.split})
    print(preview(request).to_yaml(escaped=True), end="")


def print_run(path: Path) -> None:
    """A finished run's scores and folder."""
    from zoo.training.distributed import is_main_process
    from zoo.training.results import read_result, scored_parts

    if not is_main_process():
        return
    result = read_result(path)
    for part in scored_parts(path):
        print_scores(part.scores, part.data, part.split)
    print(f"Saved in {path} after {result['minutes']:.1f} minutes.")
