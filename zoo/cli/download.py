"""Fetch a model's data and encoder, ahead of a job without a network."""

import argparse

from zoo.cli import flags


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a name from `zoo list`, or a class path")
    flags.add(parser, "--data", "--preset")


def run(arguments: argparse.Namespace) -> None:
    from zoo.training.config.request import Request, fetch_data, fetch_encoders

    config = Request(arguments.model, arguments.data, arguments.preset, settings=arguments.settings).resolve()
    fetch_data(config)
    fetch_encoders(config)
    print(f"{config.name} has all it needs to train on {config.last.data['name']} with the preset {config.preset}.")
