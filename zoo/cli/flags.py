"""Arguments that several commands take, and what they name: a trained model, or the file of `--out`."""

import argparse
import gc
import lzma
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import zoo
from zoo.errors import ConfigError, RunError
from zoo.files import atomic, write_text

if TYPE_CHECKING:
    from zoo.artifacts.export import Export

_OF_THE_RUN = "checkpoint_every|gradient_checkpointing|wandb_text|wandb_export|monitor|patience"
_SETTING = re.compile(rf"--((?:model|data|trainer|stages)\.[^=]+|{_OF_THE_RUN})(?:=(.*))?", re.DOTALL)


def _encoding(name: str) -> str:
    from zoo.tables.decoding import check_encoding

    return check_encoding(name)


_COMMON: dict[str, dict[str, Any]] = {
    "--data": {"metavar": "NAME|PATH", "help": "a benchmark, `sample`, a JSON Lines file or folder, or a mixture a+b"},
    "--preset": {"help": "tiny, small (the default), paper, or for some models best"},
    "--table": {"metavar": "T", "help": "read only this table or sheet"},
    "--encoding": {"metavar": "NAME", "type": _encoding, "help": "of your text files, such as cp1252"},
    "--split": {"help": "by default the data's reported split, which is test or dev"},
    "--device": {"help": "such as cpu or cuda; by default a GPU if there is one"},
    "--trust": {"action": "store_true", "help": "let the model import a class of another package"},
    "--json": {"action": "store_true", "help": "print one JSON object"},
}


def split_settings(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Take out flags such as `--model.lr 1e-4`, which only the chosen model can check.

    jsonargparse would need that model's class first, and so torch, before it could show the help or refuse a flag.
    """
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


def add(parser: argparse.ArgumentParser, *names: str) -> None:
    """Some of the flags that mean the same to every command."""
    for name in names:
        parser.add_argument(name, **_COMMON[name])


def add_run(parser: argparse.ArgumentParser) -> None:
    """A trained model, and how to open it."""
    parser.add_argument("run", metavar="RUN", help="a run's folder, an export, or hf://owner/name")
    add(parser, "--device", "--trust")
    parser.epilog = "The model's decoding settings are flags too, such as --model.beam 8."


def find_export(arguments: argparse.Namespace) -> "Export":
    """The export that the arguments of `add_run` name, without loading its model."""
    from zoo.artifacts.export import Export

    return Export.find(arguments.run)


def load_run(arguments: argparse.Namespace, method: str = "predict") -> Any:
    """That model, which must have a method."""
    gc.disable()  # The libraries make a million lasting objects. Searching them, now and on exit, takes seconds.
    try:
        model = zoo.load(arguments.run, device=arguments.device, trust=arguments.trust, settings=arguments.settings)
    finally:
        gc.freeze()
        gc.enable()
    if not hasattr(model, method):
        raise RunError(
            f"{arguments.run} holds {type(model).__name__}, which is an earlier stage or has no `{method}`. "
            "Give a run's own folder."
        )
    return model


def add_output(
    parser: argparse.ArgumentParser, help: str, metavar: str = "FILE", required: bool = False, flag: str = "--out"
) -> None:
    """`--out` and `--overwrite`."""
    parser.add_argument(flag, metavar=metavar, type=Path, required=required, help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists, but never an input")


@dataclass(frozen=True)
class Output:
    """The file of `--out`. An existing one is replaced only with `--overwrite`, and an input never.

    Making one refuses a path that may not be written, so make it before any work.
    """

    path: Path
    overwrite: bool
    flag: str = "--out"

    def __post_init__(self) -> None:
        self._check()

    def _check(self) -> None:
        if self.path.is_dir():
            raise ConfigError(f"{self.path} is a folder. Give {self.flag} the name of a file.")
        if not self.overwrite and (self.path.is_file() or (self.path.is_symlink() and not self.path.exists())):
            raise ConfigError(f"{self.path} exists already. Choose another {self.flag}, or give --overwrite.")

    def protect(self, inputs: Iterable[Path]) -> None:
        """Refuse to replace one of these files under any name, or a file in one of these folders."""
        if not self.path.is_file():
            return
        places = (self.path, *self.path.resolve().parents, *self.path.parent.resolve().joinpath("_").parents)
        for path in inputs:
            if path.exists() and any(map(path.samefile, places)):
                raise ConfigError(
                    f"{self.path} is an input, and is never replaced. Give {self.flag} a file of its own."
                )

    def write(self, text: str) -> None:
        """All of it or nothing, so that a failure leaves no half file for the next try to be refused by."""
        self._check()
        if self.path.exists():
            with self.opened() as file:
                file.write(text)
        else:
            write_text(self.path, text)

    @contextmanager
    def drafted(self) -> Iterator[Path]:
        """A path for a library to write to, which takes the file's place if the block succeeds."""
        self._check()
        with atomic(self.path.resolve()) as draft:
            yield draft

    @contextmanager
    def opened(self) -> Iterator[TextIO]:
        """To write bit by bit. A file that is replaced stays whole until the block has succeeded."""
        self._check()  # Another program may have made the file meanwhile.
        opener: Any = lzma.open if self.path.suffix == ".xz" else open
        if self.path.is_file():
            with atomic(self.path.resolve()) as draft:  # A link keeps its place.
                with opener(draft, "wt", encoding="utf-8") as file:
                    yield file
                shutil.copymode(self.path, draft)
        else:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with opener(self.path, "wt", encoding="utf-8") as file:
                yield file
