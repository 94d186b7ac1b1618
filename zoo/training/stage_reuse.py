"""Taking a stage's weights from a finished run that trained the same stage, in place of training it again."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from zoo.artifacts.export import Export
from zoo.files import atomic
from zoo.models.base import ZooModule
from zoo.models.registry import MODULES
from zoo.progress import log
from zoo.training.config.resolving import RunConfig, Stage
from zoo.training.digests import changed
from zoo.training.folder import RunFolder

_SEARCH = ("beam", "groups", "greedy_first", "checking", "top_k", "length_penalty", "stop_penalty")
"""The decoding settings that training does not read. Not every one is such: MGCC also trains on its `facts`."""
_MACHINE = ("hardware", "device", "precision", "world_size")


def _search(stage: Stage) -> list[str]:
    """To another model, `groups` may be those of a convolution. R2SQL makes its features with the `beam`."""
    decoding, features = (stage.module_class.setting_names(role) for role in ("decoding", "features"))
    return [key for key in _SEARCH if key in decoding and key not in features]


def _training_of(stage: Stage) -> Stage:
    """A stage without its search, and as the model that it `trains_as`."""
    model = {key: value for key, value in stage.model.items() if key not in _search(stage)}
    if not (other := vars(stage.module_class).get("trains_as")):
        return replace(stage, model=model)
    known = MODULES.find(other, ZooModule).default_settings()
    return replace(stage, module=other, model={key: value for key, value in model.items() if key in known})


def _leading_to(config: RunConfig, name: str) -> list[str]:
    return [name, *(earlier for source in config.sources(name).values() for earlier in _leading_to(config, source))]


def _deciding_settings(config: RunConfig, name: str) -> Any:
    """The settings that decide a stage's weights: its own, and those of the stages that lead to it."""
    last = config.stages.get(name) is config.last
    stages = config.stages if last else {key: config.stages.get(key) for key in _leading_to(config, name)}
    stages = {key: stage and replace(stage, seed=config.seed_of(stage)) for key, stage in stages.items()}
    if last and config.monitor:  # The search shapes the scores that choose the weights.
        return (config.monitor, config.patience), stages
    return None, {key: stage and _training_of(stage) for key, stage in stages.items()}


def _has_same_stage(run: RunFolder, folder: RunFolder, name: str) -> bool:
    """Whether a run has exported the stage, from the same code, data and settings as those of `folder`."""
    _, stages = settings = _deciding_settings(folder.config, name)
    return (
        run.record["commit"] == folder.record["commit"]
        and not changed(run.record.get("digests", {}), folder.record["digests"], stages)
        and _deciding_settings(run.config, name) == settings
        and run.export(name).exists()
    )


def reuse_stage(folder: RunFolder, name: str, finished: Sequence[RunFolder]) -> bool:
    """Copy a stage from the first finished run that has it, and say whether one did. Its minutes count for both."""
    source = next((run for run in finished if _has_same_stage(run, folder, name)), None)
    if source is None:
        return False
    log.info(f"The stage {name} is that of {source.path}.")
    folder.end_stage(name, source.record["stage_minutes"][name], **{key: source.record[key] for key in _MACHINE})
    if folder.config.monitor and folder.config.stages[name] is folder.config.last:
        folder.save_record(best=source.record["best"])
    with atomic(folder.export(name), durable=True) as draft:
        export = Export.find(shutil.copytree(source.export(name), draft))
        stage = folder.config.stages[name]
        search = {key: value for key, value in stage.model.items() if key in _search(stage)}
        if not MODULES.means(export.module, stage.module_class):
            export = replace(export, module=MODULES.name_of(stage.module_class), settings=stage.model)
        replace(export, settings=export.settings | search).write_config()
    return True
