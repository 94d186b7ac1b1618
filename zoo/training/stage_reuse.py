"""Taking a stage's weights from a finished run that trained the same stage, in place of training it again."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from zoo.artifacts.export import Export
from zoo.files import atomic
from zoo.progress import log
from zoo.training.config.resolving import RunConfig, Stage
from zoo.training.digests import changed
from zoo.training.folder import RunFolder

_SEARCH = ("beam", "groups")
"""The decoding settings that training does not read. Not every one is such: MGCC also trains on its `facts`."""
_MACHINE = ("hardware", "device", "precision", "world_size")


def _search(stage: Stage) -> list[str]:
    """To another model, `groups` may be those of a convolution."""
    return [key for key in _SEARCH if key in stage.module_class.setting_names("decoding")]


def _recipe(config: RunConfig, name: str) -> Any:
    """The settings that decide a stage's weights. Only the last stage takes anything from the others."""
    last = config.stages.get(name) is config.last
    stages = config.stages if last else {name: config.stages.get(name)}
    if last and config.monitor:  # The search shapes the scores that choose the weights.
        return (config.seed, config.monitor, config.patience), stages
    return config.seed, {
        key: stage and replace(stage, model={k: v for k, v in stage.model.items() if k not in _search(stage)})
        for key, stage in stages.items()
    }


def borrow_stage(folder: RunFolder, name: str, lenders: Sequence[RunFolder]) -> bool:
    """Copy a stage from the first lender that has it, and say whether one did. Its minutes count for both runs."""
    recipe, record = _recipe(folder.config, name), folder.record
    alike = (
        each
        for each in lenders
        if each.record["commit"] == record["commit"]
        and not changed(each.record.get("digests", {}), record["digests"], recipe[1])
    )
    lender = next((each for each in alike if _recipe(each.config, name) == recipe and each.export(name).exists()), None)
    if lender is None:
        return False
    log.info(f"The stage {name} is that of {lender.path}.")
    folder.end_stage(name, lender.record["stage_minutes"][name], **{key: lender.record[key] for key in _MACHINE})
    if folder.config.monitor and folder.config.stages[name] is folder.config.last:
        folder.save_record(best=lender.record["best"])
    with atomic(folder.export(name), durable=True) as draft:
        export = Export.find(shutil.copytree(lender.export(name), draft))
        stage = folder.config.stages[name]
        search = {key: value for key, value in stage.model.items() if key in _search(stage)}
        replace(export, settings=export.settings | search).write_config()
    return True
