"""`zoo train`, which exports its last stage as it goes and notes the minutes so far. It never validates or scores.

It is run as a script, also under an earlier release's package, so it uses only what that has too:
`python snapshots.py FOLDER STAGES SHARE MINUTES train MODEL ...`. It stops after that SHARE of the last of so many
STAGES, or at the first snapshot after so many MINUTES.
"""

import time

STARTED = time.monotonic()

import json  # noqa: E402 - the imports count too
import sys  # noqa: E402
from pathlib import Path  # noqa: E402
from typing import Any  # noqa: E402

import lightning  # noqa: E402

SNAPSHOTS = 20
"""In the whole of the last stage."""
NOTES = "snapshots.json"


class _Enough(BaseException):
    pass


class Snapshots(lightning.Callback):
    """Its clock stands still while it exports."""

    def __init__(self, folder: Path, stages: int, share: float, minutes: float) -> None:
        self.folder, self.stages_left, self.share, self.minutes = folder, stages, share, minutes
        self.started = STARTED
        self.taken: list[dict[str, Any]] = []

    def on_train_start(self, *_: Any) -> None:
        self.stages_left -= 1

    def on_train_batch_end(self, trainer: lightning.Trainer, module: Any, *_: Any) -> None:
        step, now = trainer.global_step, time.monotonic()
        if self.stages_left or step * SNAPSHOTS < (len(self.taken) + 1) * trainer.max_steps:
            return
        module.export(self.folder / str(step))
        self.taken.append({"step": step, "minutes": (now - self.started) / 60, "precision": trainer.precision})
        (self.folder / NOTES).write_text(json.dumps(self.taken))
        self.started += time.monotonic() - now
        if step >= self.share * trainer.max_steps or self.taken[-1]["minutes"] >= self.minutes:
            raise _Enough


def main(folder: str, stages: str, share: str, minutes: str, *words: str) -> int:
    """The loop takes no callback from outside, so this one is added to every Trainer as it starts."""
    from zoo import cli

    snapshots, fit = Snapshots(Path(folder), int(stages), float(share), float(minutes)), lightning.Trainer.fit

    def fit_with_snapshots(trainer: Any, *arguments: Any, **options: Any) -> None:
        trainer.callbacks.append(snapshots)
        fit(trainer, *arguments, **options)

    lightning.Trainer.fit = fit_with_snapshots  # type: ignore[method-assign]
    try:
        return cli.main([*words, "--trainer.val_check_interval", "null", "--out", str(Path(folder, "run"))])
    except _Enough:
        return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
