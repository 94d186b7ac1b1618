"""TableZoo: models that read tables, under one training loop. Importing it loads nothing heavy."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zoo.errors import ConfigError, DataError, DownloadError, QueryError, RunError, ZooError

if TYPE_CHECKING:
    from zoo.data.memory import Data
    from zoo.training.folder import Run

__all__ = [
    "ConfigError",
    "DataError",
    "DownloadError",
    "QueryError",
    "RunError",
    "ZooError",
    "list_models",
    "load",
    "train",
]


def list_models() -> list[str]:
    """The names that `train` takes."""
    from zoo.models.registry import MODELS

    return list(MODELS.paths)


def train(
    model: str | None = None,
    *,
    data: "Data | None" = None,
    preset: str | None = None,
    config: str | Path | None = None,
    init: str | Path | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    monitor: str | None = None,
    patience: int | None = None,
    split: str | None = None,
) -> "Run":
    """Train a model through all its stages and score it. The result has `path` and `scores`.

    Args:
        model: A name from `list_models`, or a class path. `config` may give it instead.
        data: A benchmark, `sample`, a JSON Lines file, or a mixture such as `sparc+spider`. Or a
            `datasets.Dataset`, a list of examples, or a mapping from splits to these, of which the run keeps a copy.
        preset: `tiny`, `small` (the default), `paper`, or for some models `best`.
        config: A YAML file of settings, such as a run's `config.yaml`.
        init: A run to start from, or `hf://owner/name`. Its vocabulary is kept and the earlier stages are skipped.
        out: The run's folder, by default a new one under `runs/`.
        resume: Continue the run in `out` if there is one.
        seed: Decides the first weights, the batches and dropout.
        settings: What the command line takes as flags, such as `{"trainer.max_steps": 100}`.
        encoding: That of your own examples and their text files. It is the setting `data.encoding`.
        monitor: A score on dev, such as `val/execution`. The weights that were best by it are exported.
        patience: Stop after this many validations in a row that do not improve that score.
        split: The split that is scored at the end. By default it is the data's reported one.
    """
    from zoo.training import loop
    from zoo.training.config.request import Request

    named = {"data.encoding": encoding or None, "monitor": monitor, "patience": patience, "split": split}
    request = Request(model, data, preset, config, init, seed, settings or {}).with_settings(named)
    return loop.train(request, None if out is None else Path(out), resume)


def load(
    path: str | Path, *, device: str | None = None, trust: bool = False, settings: Mapping[str, Any] | None = None
) -> Any:
    """Open the model of a run or an export. Only `hf://` touches the network.

    Args:
        path: A run's folder, an export such as its `model/`, or `hf://owner/name[@revision]` on the Hub.
        device: Such as `cpu` or `cuda`. By default a GPU if there is one.
        trust: Allow an export to name a class of another package, which is then imported.
        settings: Changes to how it predicts, such as `{"model.beam": 8}`.
    """
    from zoo.models import loading

    return loading.load(path, device, trust, settings)
