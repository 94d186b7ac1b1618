"""Arguments that several commands take."""

import argparse
import re
from pathlib import Path
from typing import Any

import zoo
from zoo.errors import ConfigError, RunError

_OF_THE_RUN = "checkpoint_every|gradient_checkpointing|wandb_text|wandb_export|monitor|patience"
_SETTING = re.compile(rf"--((?:model|data|trainer|stages)\.[^=]+|{_OF_THE_RUN})(?:=(.*))?", re.DOTALL)


def split_settings(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Take out flags such as `--model.lr 1e-4`, which only the chosen model can check."""
    others, settings = [], {}
    pending = iter(words)
    for word in pending:
        if match := _SETTING.fullmatch(word):
            value = next(pending, None) if match[2] is None else match[2]
            if value is None or value.startswith("--"):
                raise ConfigError(f"{word} needs a value after it.")
            settings[match[1]] = value
        else:
            others.append(word)
    return others, settings


def add_data(parser: argparse.ArgumentParser) -> None:
    """`--data`."""
    parser.add_argument(
        "--data", metavar="NAME|PATH", help="a benchmark, `sample`, a JSON Lines file or folder, or a mixture a+b"
    )


def add_preset(parser: argparse.ArgumentParser) -> None:
    """`--preset`."""
    parser.add_argument("--preset", help="tiny, small (the default) or paper")


def add_run(parser: argparse.ArgumentParser) -> None:
    """A trained model, and how to open it."""
    parser.add_argument("run", metavar="RUN", help="a run's folder, or an export")
    parser.add_argument("--device", help="such as cpu or cuda; by default a GPU if there is one")
    parser.add_argument("--trust", action="store_true", help="let the model import a class of another package")
    parser.epilog = "The model's decoding settings are flags too, such as --model.beam 8."


def task_of(arguments: argparse.Namespace) -> str:
    """The task of the model that the arguments of `add_run` name, without loading it."""
    from zoo.artifacts.export import Export

    return Export.find(arguments.run).task


def export_of(arguments: argparse.Namespace) -> Path:
    """The folder that it is loaded from."""
    from zoo.artifacts.export import Export

    return Export.find(arguments.run).folder


def load_run(arguments: argparse.Namespace, method: str = "predict") -> Any:
    """That model, which must have a method."""
    model = zoo.load(arguments.run, device=arguments.device, trust=arguments.trust, settings=arguments.settings)
    if not hasattr(model, method):
        raise RunError(
            f"{arguments.run} holds {type(model).__name__}, which is an earlier stage or has no `{method}`. "
            "Give a run's own folder."
        )
    return model


def add_table(parser: argparse.ArgumentParser) -> None:
    """`--table`."""
    parser.add_argument("--table", metavar="T", help="read only this table or sheet")


def add_encoding(parser: argparse.ArgumentParser) -> None:
    """`--encoding`."""
    parser.add_argument("--encoding", metavar="NAME", type=_encoding, help="of your text files, such as cp1252")


def _encoding(name: str) -> str:
    from zoo.tables.decoding import check_encoding

    return check_encoding(name)


def add_split(parser: argparse.ArgumentParser) -> None:
    """`--split`."""
    parser.add_argument("--split", help="by default test where its labels are public, else dev")


def add_json(parser: argparse.ArgumentParser) -> None:
    """`--json`."""
    parser.add_argument("--json", action="store_true", help="print one JSON object")
