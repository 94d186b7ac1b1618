"""Choosing the last stage's weights by a score on dev, and stopping once that score no longer improves."""

import sys
from collections.abc import Callable
from typing import Any

from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import EarlyStopping
from torch import Tensor
from torchmetrics import Metric

from zoo.data.caption.examples import CaptionPrediction
from zoo.data.core.reader import Reader
from zoo.data.numeric.examples import NumericPrediction
from zoo.data.sql.examples import SQLPrediction
from zoo.errors import ConfigError
from zoo.metrics.evaluation import METRICS, evaluate
from zoo.progress import log
from zoo.training.config.resolving import RunConfig

_PROBED = 16
_UNANSWERED: dict[str, Callable[[Any], Any]] = {
    "sql": lambda example: [SQLPrediction(None, error="No answer.")] * len(example.turns),
    "numeric": lambda _: NumericPrediction(error="No answer."),
    "caption": lambda _: CaptionPrediction("", ""),
}
"""A prediction that needs no model, for an example of each task."""


def monitored_mode(config: RunConfig) -> str:
    """Whether the monitored score is best at its `max` or its `min`. One that validation will not give is refused."""
    readers = [reader for reader in config.last.readers() if "dev" in reader.splits]
    if not readers:
        raise ConfigError("monitor needs a dev split, and the data has none. Add one, or leave out --monitor.")
    if config.last.trainer.get("limit_val_batches") == 0:
        raise ConfigError("monitor needs scores on dev, which trainer.limit_val_batches 0 turns off. Leave one out.")
    modes = {
        f"val/{reader.name}/{name}" if len(readers) > 1 else f"val/{name}": mode
        for reader in readers
        for name, mode in _modes(reader).items()
    }
    if config.monitor not in modes:
        raise ConfigError(f"There is no score {config.monitor} to monitor. Choose from: {', '.join(modes)}.")
    return modes[config.monitor]


def _modes(reader: Reader) -> dict[str, str]:
    """A metric names its scores only by giving them, so a few examples are scored as unanswered."""
    if reader.task not in _UNANSWERED:
        raise ConfigError(f"monitor knows only the tasks {', '.join(_UNANSWERED)}. Use a Trainer of your own.")
    dev = list(reader.read("dev"))
    if not dev or not all(example.labelled for example in dev):
        raise ConfigError(f"monitor needs labels on the dev split of {reader.name}. Add them, or leave out --monitor.")
    examples = dev[:: max(1, len(dev) // _PROBED)]
    predictions = list(map(_UNANSWERED[reader.task], examples))
    return {
        name: "min" if METRICS.find(metric, Metric).higher_is_better is False else "max"
        for metric in reader.metrics
        for name, score in evaluate([metric], predictions, examples).scores.items()
        if not isinstance(score, int | dict)  # Those are counts and breakdowns.
    }


class Selecting(EarlyStopping):
    """Lightning's early stopping, which also keeps the weights of the best validation.

    They are in its state, so every checkpoint holds the best weights up to its own step. ModelCheckpoint deletes a
    file when it finds better ones, and a run that resumed from an earlier step would then miss it.
    """

    def __init__(self, monitor: str, mode: str, patience: int | None) -> None:
        super().__init__(
            monitor,
            patience=patience or sys.maxsize,
            mode=mode,
            strict=False,  # A score may be undefined at first, as cell precision is until a caption mentions a cell.
            check_finite=False,
            check_on_train_epoch_end=False,
        )
        self.best_step: int | None = None
        self.best_weights: dict[str, Any] = {}

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"best_step": self.best_step, "best_weights": self.best_weights}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self.best_step, self.best_weights = state_dict["best_step"], state_dict["best_weights"]

    def on_fit_start(self, trainer: Trainer, module: LightningModule) -> None:
        trainer.should_stop = self.wait_count >= self.patience  # Lightning would resume a run that had stopped.

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        if trainer.global_step == trainer.max_steps:
            trainer.should_stop = True  # Lightning then validates, wherever the interval falls.

    def on_validation_start(self, trainer: Trainer, module: LightningModule) -> None:
        trainer.callback_metrics.pop(self.monitor, None)  # An undefined score would leave the last one standing.

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        before = float(self.best_score)
        super().on_validation_end(trainer, module)
        if float(self.best_score) != before and trainer.is_global_zero:
            self.best_step = trainer.global_step
            self.best_weights = {
                name: weight.to("cpu", copy=True) if isinstance(weight, Tensor) else weight
                for name, weight in module.state_dict().items()
            }

    def restore_best(self, module: LightningModule, steps: int) -> dict[str, Any] | None:
        """Give the module the best weights of its `steps`, and say which they are."""
        if self.best_step is None:
            log.warning(f"No validation gave {self.monitor}, so the last step's weights are exported.")
            return None
        module.load_state_dict(self.best_weights)
        score = round(float(self.best_score), 4)
        log.info(f"Exporting step {self.best_step:,} of {steps:,}, where {self.monitor} was {score:.4g}.")
        return {"monitor": self.monitor, "score": score, "step": self.best_step, "steps": steps}
