"""A run's numbers, in `metrics.csv` and in one W&B run that spans its stages."""

import csv
import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import wandb
from lightning.pytorch.loggers import Logger
from wandb.sdk.mailbox import HandleAbandonedError, MailboxClosedError

from zoo.files import atomic, without_folders
from zoo.progress import log

PROJECT = "tablezoo"
TABLE_ROWS = 5_000
CONNECT_SECONDS = 30
FINISH_SECONDS = 60
EXPORT_SECONDS = 1_800
"""How long the end of a run waits for W&B, and how much longer if the export is to be uploaded."""
_PRIVATE: dict[str, Any] = {
    **dict.fromkeys(("x_disable_meta", "x_disable_machine_info", "x_disable_stats", "disable_git"), True),
    **dict.fromkeys(("program", "program_relpath", "program_abspath"), ""),
    "x_save_requirements": False,
}
"""W&B would describe the machine: its name and user, the program, its arguments, folders and the git remote."""
_COLUMNS = ["stage", "step", "name", "value"]
_SERVICE_GONE = (ConnectionError, HandleAbandonedError, MailboxClosedError)


class Tracker(Logger):
    """Writes each number to both places. In W&B its key is `stage/name`, plotted against `stage/step`."""

    def __init__(self, folder: Path, run: wandb.Run) -> None:
        super().__init__()
        self.path = folder / "metrics.csv"
        self.run = run
        self.stage = ""
        self._lost = False

    @property
    def name(self) -> str:
        """The project's name."""
        return PROJECT

    @property
    def version(self) -> str:
        """The W&B run's id."""
        return self.run.id

    def begin(self, stage: str, step: int = 0) -> None:
        """Log under this stage from now on. Rows that an interrupted attempt wrote from `step` on are dropped."""
        self.stage = stage
        self._send(self.run.define_metric, f"{stage}/*", step_metric=f"{stage}/step")
        rows = list(csv.reader(self.path.read_text(encoding="utf-8").splitlines()))[1:] if self.path.exists() else []
        whole = (row for row in rows if len(row) == len(_COLUMNS))
        with atomic(self.path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([_COLUMNS, *(row for row in whole if row[0] != stage or int(row[1]) < step)])

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        """Record some numbers."""
        numbers = {name: value for name, value in metrics.items() if name != "epoch"}  # A stream is all epoch 0.
        with self.path.open("a", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows((self.stage, step or 0, _inert(name), value) for name, value in numbers.items())
        numbers["step"] = step or 0
        self._send(self.run.log, {f"{self.stage}/{name}": value for name, value in numbers.items()})

    def log_hyperparams(self, params: Any, *args: Any, **kwargs: Any) -> None:
        """W&B has the whole configuration from the start."""

    def log_table(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Send W&B an even sample of at most TABLE_ROWS rows."""
        columns = list(dict.fromkeys(key for row in rows for key in row))
        sample = rows[:: 1 + (len(rows) - 1) // TABLE_ROWS] if rows else []
        data = [[row.get(key) for key in columns] for row in sample]
        # A column may mix types, as a value that is a number or "yes" does.
        table = wandb.Table(columns=columns, data=data, allow_mixed_types=True)  # type: ignore[arg-type]
        self._send(self.run.log, {name: table})

    def log_export(self, folder: Path) -> None:
        """Send W&B an export, as an artifact of the type `model`."""
        self._send(self.run.log_artifact, folder, name=f"model-{self.run.id}", type="model")

    def close(self, failed: bool) -> None:
        """End the W&B run, or give up on a server that does not take it."""
        upload = _sync_command(self.run)
        try:
            self._send(self.run.finish, exit_code=int(failed))
        except TimeoutError:
            log.warning(f"W&B did not take all of the run in time. To upload the rest: {upload}")

    def _send(self, call: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        """W&B's service is a process of its own. A scheduler's SIGTERM ends it at once, before the run has saved."""
        if self._lost:
            return
        try:
            call(*arguments, **options)
        except _SERVICE_GONE:
            self._lost = True
            log.warning(f"W&B's service has ended. Further numbers go only to {self.path}.")
            with suppress(*_SERVICE_GONE):
                wandb.teardown()  # It would otherwise try at exit, and a study's next run would not start it again.
        except wandb.Error as error:  # A table and an artifact are first announced to the server.
            log.warning(f"W&B did not take something that stays in the run's folder: {str(error).splitlines()[0]}")


def project_name() -> str:
    """The W&B project that runs go to."""
    return os.environ.get("WANDB_PROJECT", PROJECT)


def _sync_command(run: wandb.Run) -> str:
    """The `wandb` program would send its own path."""
    return f"python -m wandb sync {shlex.quote(str(Path(run.dir).parent))}"


def _inert(name: str) -> str:
    """A name may start with that of a user's file, and a spreadsheet must not take it for a formula."""
    return f"'{name}" if name.startswith(tuple("=+-@\t\r")) else name


@contextmanager
def tracking(
    folder: Path, config: dict[str, Any], earlier: str | None = None, group: str | None = None
) -> Iterator[Tracker]:
    """Track a run for the length of the block: online if the user is logged in to W&B, and otherwise offline.

    `earlier` is the id of the W&B run to go on with.
    """
    resuming = {"id": earlier, "resume": "allow"} if earlier else {}
    seconds = FINISH_SECONDS + (EXPORT_SECONDS if config.get("wandb_export") else 0)
    with _no_error_reports():
        run = _start(folder, seconds, config=without_folders(config), group=group, **resuming)
        if run.offline:
            log.info(f"W&B is offline. To upload this run: wandb login && {_sync_command(run)}")
        elif not run.disabled:
            log.info(f"W&B: {run.url}")
        tracker, failed = Tracker(folder, run), True
        try:
            yield tracker
            failed = False
        finally:
            tracker.close(failed)


@contextmanager
def _no_error_reports() -> Iterator[None]:
    """W&B reports its own errors to its makers, with tracebacks, which hold paths. Only a variable turns that off."""
    asked = wandb.env.ERROR_REPORTING in os.environ
    os.environ.setdefault(wandb.env.ERROR_REPORTING, "false")
    try:
        yield
    finally:
        if not asked:
            del os.environ[wandb.env.ERROR_REPORTING]


def _start(folder: Path, seconds: float, **options: Any) -> wandb.Run:
    def start(mode: Any) -> wandb.Run:
        settings = wandb.Settings(
            silent=True,
            console="off",
            init_timeout=CONNECT_SECONDS,
            finish_timeout=wandb.setup().settings.finish_timeout or seconds,
            finish_timeout_raises=True,
            host=os.environ.get("WANDB_HOST", ""),
            **_PRIVATE,
        )
        return wandb.init(
            dir=folder,
            project=project_name(),
            name=folder.name,
            mode=mode,
            settings=settings,
            reinit="create_new",
            **options,
        )

    chosen = wandb.setup().settings.mode
    if chosen != "online":
        return start(chosen)
    try:
        if wandb.login(prompt=False, verify=False):
            return start("online")
    except wandb.Error as error:
        log.warning(f"W&B cannot be reached or refused the login ({str(error).splitlines()[0]}).")
    return start("offline")
