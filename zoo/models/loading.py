"""Opening an export."""

from pathlib import Path

import torch

from zoo.errors import ConfigError, RunError
from zoo.models.base import ZooModule
from zoo.models.export import CONFIG, Export
from zoo.models.names import MODULES
from zoo.progress import log


def load(path: str | Path, device: str | None = None, trust: bool = False) -> ZooModule:
    """The model of a run or an export, ready to predict. It goes to a GPU if there is one and no device is named."""
    export = Export.find(path)
    if export.module not in MODULES.paths and not trust:
        raise RunError(
            f"{export.folder} needs the class {export.module}, which is not TableZoo's. "
            "If you trust its author, pass trust=True or --trust."
        )
    try:
        model = MODULES.find(export.module, ZooModule)(**export.settings)
    except TypeError as error:
        raise RunError(f"{export.folder / CONFIG} has settings that this TableZoo does not know: {error}.") from error
    model.start_from(export.folder)
    with torch.random.fork_rng(devices=[]):  # Building draws random weights, and the caller's generator must not move.
        model.configure_model()
    if model.trained_on == [model.sample]:
        log.warning("This model was trained only on the bundled sample, so expect wrong answers.")
    try:
        return model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")).eval()
    except (RuntimeError, AssertionError) as error:
        raise ConfigError(f"The device {device!r} cannot be used: {str(error).splitlines()[0]}") from error
