"""The run folder: where each thing in it lives, and the record of the run so far."""

import filecmp
import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from zoo.artifacts.export import FORMAT_VERSION, RESULT
from zoo.data.memory import IN_MEMORY
from zoo.errors import RunError
from zoo.files import PARTIAL, atomic, write_text
from zoo.training.config.resolving import RunConfig, read_config, resolve
from zoo.training.hardware import peak_memory_gb

_LOCK = Path("checkpoints", "lock")
_RECORD = Path("checkpoints", "record.json")


@dataclass(frozen=True)
class Run:
    """A finished run: its folder, and its scores as `result.json` has them."""

    path: Path
    scores: dict[str, Any]


class RunFolder:
    """A run on disk. Its minutes add up over all attempts, each as far as its last checkpoint."""

    def __init__(self, path: Path, config: RunConfig, record: dict[str, Any]) -> None:
        self.path = path
        self.config = config
        self.record = record
        self._started = time.monotonic() - 60 * record["minutes"]

    @staticmethod
    def holds_run(path: Path) -> bool:
        """Whether a run was started in a folder."""
        return (path / "config.yaml").is_file()

    @classmethod
    def create(
        cls,
        path: Path,
        config: RunConfig,
        command: str,
        minutes: float,
        group: str | None = None,
        examples: Path | None = None,
        **facts: Any,
    ) -> Self:
        """Start a run in a new or empty folder. `minutes` have gone into it already. W&B files it under `group`.

        The run keeps a copy of `examples`, the temporary folder of data that was given in memory.
        """
        taken = RunError(f"{path} already holds a run. Add --resume to continue it, or choose another --out.")
        if cls.holds_run(path):
            raise taken
        if path.exists() and not (path.is_dir() and _unused(path)):
            raise RunError(f"{path} is not an empty folder. Choose another --out.")
        folder = cls(path, config, {"command": command, "commit": checkout_commit(), "minutes": minutes})
        with locked(path):
            if cls.holds_run(path):
                raise taken
            folder.save_record(wandb_group=group, stage_minutes={}, **facts)
            if examples:
                with atomic(path / IN_MEMORY, durable=True) as draft:
                    shutil.copytree(examples, draft)
                folder.config = reading_copy(config, path)
            write_text(path / "config.yaml", folder.config.to_yaml())
        return folder

    @classmethod
    def open(cls, path: Path) -> Self:
        """A run that was started before."""
        if not cls.holds_run(path):
            raise RunError(f"{path} holds no run: it has no config.yaml. Give the folder that `zoo train` named.")
        config = resolve(read_config(path / "config.yaml"), stored=True)
        return cls(path, reading_copy(config, path), cls.read_record(path))

    def keeps(self, examples: Path) -> bool:
        """Whether the run's copy of data that was given in memory is the same as this folder."""
        copy = self.path / IN_MEMORY
        names = {file.name for folder in (examples, copy) for file in folder.glob("*")}
        same, _, _ = filecmp.cmpfiles(examples, copy, names, shallow=False)
        return len(same) == len(names)

    @staticmethod
    def read_record(path: Path) -> dict[str, Any]:
        """What is known of a run so far, whether or not its settings can still be read."""
        record = path / RESULT if (path / RESULT).exists() else path / _RECORD
        try:
            content = json.loads(record.read_bytes())
            return dict(content, minutes=content["minutes"])
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise RunError(
                f"{record} is missing or damaged. Train again with --config {path / 'config.yaml'}."
            ) from error

    @property
    def finished(self) -> Run | None:
        """The run, if it has its result."""
        return Run(self.path, self.record["scores"]) if "scores" in self.record else None

    def export(self, stage: str) -> Path:
        """Where a stage leaves its weights. The stage is done once they are there."""
        return self.path / "model" if stage == list(self.config.stages)[-1] else self.path / "stages" / stage

    def checkpoints(self, stage: str) -> Path:
        """Where a stage keeps what it needs to resume."""
        return self.path / "checkpoints" / stage

    def save_record(self, **facts: Any) -> None:
        """Note the time spent so far, the most memory that any sitting took, and any other facts for the result."""
        facts["peak_memory_gb"] = max(self.record.get("peak_memory_gb") or 0, peak_memory_gb() or 0) or None
        self.record |= facts | {"minutes": round((time.monotonic() - self._started) / 60, 2)}
        write_text(self.path / _RECORD, json.dumps(self.record))

    def forget_digests(self) -> None:
        """Part of the run had other code or data than they stand for, so no study may take it."""
        self.record.pop("digests", None)
        write_text(self.path / (RESULT if self.finished else _RECORD), json.dumps(self.record, indent=2) + "\n")

    def end_stage(self, stage: str, elsewhere: float = 0.0, **facts: Any) -> None:
        """Give a stage the minutes since the one before it, and any that another run spent on it."""
        self._started -= 60 * elsewhere
        self.save_record(**facts)
        others = {name: spent for name, spent in self.record.get("stage_minutes", {}).items() if name != stage}
        self.save_record(stage_minutes=others | {stage: round(self.record["minutes"] - sum(others.values()), 2)})

    def finish(self, **facts: Any) -> Run:
        """Write `result.json`."""
        self.save_record()
        self.record = {"format_version": FORMAT_VERSION} | self.record | facts
        write_text(self.path / RESULT, json.dumps(self.record, indent=2) + "\n")
        return Run(self.path, self.record["scores"])


def reading_copy(config: RunConfig, run: Path) -> RunConfig:
    """The settings with the run's own copy of data that was given in memory, wherever the run has been moved."""
    copy = (run / IN_MEMORY).resolve()
    stages = {
        name: replace(stage, data=stage.data | {"name": str(copy)})
        for name, stage in config.stages.items()
        if Path(stage.data["name"]).name == IN_MEMORY and copy.is_dir()
    }
    return replace(config, stages=config.stages | stages)


def _unused(folder: Path) -> bool:
    """Whether a folder is empty, or holds only what a process leaves that is killed while it creates a run."""
    if not (folder / _LOCK).is_file():
        return not any(folder.iterdir())
    left = [*folder.iterdir(), *(folder / _LOCK.parent).iterdir()]
    written = _LOCK.parent, _LOCK, _RECORD, Path(IN_MEMORY)
    scratch = [f".{name}.*{PARTIAL}" for name in ("config.yaml", _RECORD.name, IN_MEMORY)]
    return all(path.relative_to(folder) in written or any(map(path.match, scratch)) for path in left)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a run against other processes while this one lives, and clear away what a killed one was writing."""
    try:
        held = FileLock(path / _LOCK).acquire(timeout=0)
    except Timeout as error:
        raise RunError(
            f"Another process is working on {path}. Wait for it to exit, or choose another --out."
        ) from error
    with held:
        for scratch in [found for depth in ("", "*/", "*/*/") for found in path.glob(f"{depth}.*{PARTIAL}")]:
            shutil.rmtree(scratch, ignore_errors=True)
        yield


def checkout_commit() -> str | None:
    """The commit of TableZoo's own checkout, if it runs from one."""
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return None
    try:
        described = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(described, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
