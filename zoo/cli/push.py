"""Upload a trained model to the Hugging Face Hub, with a model card. It is private unless you say otherwise."""

import argparse

from zoo.cli import flags


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run's folder, or an export")
    parser.add_argument("repository", metavar="OWNER/NAME", help="made if it does not exist")
    parser.add_argument("--public", action="store_true", help="let anyone see and fetch it")
    flags.add(parser, "--trust")


def run(arguments: argparse.Namespace) -> None:
    from zoo.artifacts.hub import SCHEME, parse_address

    repository, _ = parse_address(arguments.repository)  # Refused before the slow imports.

    from zoo.training.publishing import push

    url = push(arguments.run, arguments.repository, arguments.public, arguments.trust)
    print(
        f"Uploaded as a {'public' if arguments.public else 'private'} model to {url}. Open it as {SCHEME}{repository}."
    )
