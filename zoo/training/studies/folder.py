"""A study's folder: its two summaries, and the runs that no longer stand for their cells."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from zoo.errors import ConfigError
from zoo.files import write_text
from zoo.progress import log
from zoo.training.config.resolving import read_config
from zoo.training.digests import Digests, changed
from zoo.training.folder import RunFolder, locked
from zoo.training.results import RESULT
from zoo.training.studies.table import as_markdown, is_table

TABLE = "table.md"
SUPERSEDED = "superseded"


class StudyFolder:
    """It may hold a user's files too, unless they have the summaries' names."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._aside: Path | None = None
        if RunFolder.holds_run(path):
            raise ConfigError(f"{path} holds a run. Give the study a folder of its own.")
        if path.exists() and not path.is_dir():
            raise ConfigError(f"{path} is not a folder. Choose another --out.")
        self._check_summaries()

    def _check_summaries(self) -> None:
        for file in (self.path / RESULT, self.path / TABLE):
            if file.is_symlink() or (file.exists() and not _is_summary(file)):
                raise ConfigError(
                    f"{file} is not as a study wrote it, and would be replaced. Move it, or choose another --out."
                )

    def write(self, result: Mapping[str, Any]) -> None:
        """The comparison, as JSON and as a table."""
        self._check_summaries()  # Hours may have passed.
        write_text(self.path / RESULT, json.dumps(result, indent=2) + "\n")
        write_text(self.path / TABLE, as_markdown(result))

    def run_path(self, cell: str, seed: int, split: str) -> Path:
        """A run's name has its split only beside a run that is scored on another, from which it takes its weights."""
        plain, named = self.path / f"{cell}-seed{seed}", self.path / f"{cell}-seed{seed}-{split}"
        return named if named.exists() or _split_of(plain) not in (None, split) else plain

    def set_aside_if_stale(self, run: Path, digests: Digests) -> None:
        """Move a run, finished or not, that was made from anything else. Nothing is deleted."""
        if not RunFolder.holds_run(run):
            return
        then = RunFolder.read_record(run).get("digests")
        if then and not (differing := changed(then, digests)):
            return
        with locked(run):  # Another process may be training it.
            aside = self._aside = self._aside or self._new_aside()
        run.rename(aside / run.name)
        cause = f"has other {' and '.join(differing)}" if then else "does not say what code and data it had"
        log.warning(f"{run} {cause}, so it is trained again. The earlier run is kept as {aside / run.name}.")

    def _new_aside(self) -> Path:
        """Each command has one, which also gets the summaries as they stood."""
        folder = next(path for number in count(1) if not (path := self.path / SUPERSEDED / str(number)).exists())
        folder.mkdir(parents=True)
        for name in (RESULT, TABLE):
            with suppress(FileNotFoundError):
                shutil.move(self.path / name, folder / name)
        return folder


def _split_of(run: Path) -> str | None:
    """The split that a run scores, if there is one that a study may take. Any other is set aside."""
    if not RunFolder.holds_run(run) or "digests" not in RunFolder.read_record(run):
        return None
    return read_config(run / "config.yaml").get("split")


def _is_summary(file: Path) -> bool:
    try:
        text = file.read_text(encoding="utf-8")
        if file.name == TABLE:
            return is_table(text)
        return {"study", "preset", "seeds", "cells"} <= json.loads(text).keys()
    except (OSError, ValueError, AttributeError):
        return False
