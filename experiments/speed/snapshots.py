"""`zoo train`, which exports its last stage as it goes. It never validates or scores.

It is run as a script, also under an earlier release's package, so it uses only what that has too:
`python snapshots.py FOLDER STAGES train MODEL ...`. At each snapshot of the last of so many STAGES, it prints a line of
JSON and waits for a line of input. It stops when its input ends.
"""

import time

STARTED = time.monotonic()

import json  # noqa: E402 - the imports count too
import sys  # noqa: E402
from contextlib import redirect_stdout  # noqa: E402
from pathlib import Path  # noqa: E402
from typing import Any  # noqa: E402

import lightning  # noqa: E402

SNAPSHOTS = 20
"""In the whole of the last stage."""


class _Enough(BaseException):
    pass


class Snapshots(lightning.Callback):
    """Its clock stands still while it exports and waits."""

    def __init__(self, folder: Path, stages: int) -> None:
        self.folder, self.stages_left = folder, stages
        self.started, self.taken = STARTED, 0

    def on_train_start(self, *_: Any) -> None:
        self.stages_left -= 1

    def on_train_batch_end(self, trainer: lightning.Trainer, module: Any, *_: Any) -> None:
        step, now = trainer.global_step, time.monotonic()
        if self.stages_left or step * SNAPSHOTS < (self.taken + 1) * trainer.max_steps:
            return
        module.export(self.folder / "export")
        self.taken += 1
        place = {"step": step, "steps": trainer.max_steps, "minutes": (now - self.started) / 60}
        print(json.dumps(place), file=sys.__stdout__, flush=True)
        if not sys.stdin.readline() or step == trainer.max_steps:
            raise _Enough
        self.started += time.monotonic() - now


def main(folder: str, stages: str, *words: str) -> int:
    """The loop takes no callback from outside, so this one is added to every Trainer as it starts."""
    from zoo import cli

    snapshots, fit = Snapshots(Path(folder), int(stages)), lightning.Trainer.fit

    def fit_with_snapshots(trainer: Any, *arguments: Any, **options: Any) -> None:
        trainer.callbacks.append(snapshots)
        fit(trainer, *arguments, **options)

    lightning.Trainer.fit = fit_with_snapshots  # type: ignore[method-assign]
    try:
        return cli.main([*words, "--trainer.val_check_interval", "null", "--out", str(Path(folder, "run"))])
    except _Enough:
        return 0


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        sys.exit(main(*sys.argv[1:]))
