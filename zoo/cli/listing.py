"""List the models with their presets, the data sets and the metrics, or one model's settings."""

import argparse
import json
import textwrap
from typing import Any

WIDTH = 110


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", nargs="?", help="show its settings, with each preset's values")


def run(arguments: argparse.Namespace) -> None:
    if arguments.model:
        _list_settings(arguments.model)
    else:
        _list_all()


def _list_all() -> None:
    from zoo.data.registry import READERS, open_readers
    from zoo.metrics.evaluation import METRICS
    from zoo.models.base import ZooModule
    from zoo.models.presets import preset_files
    from zoo.models.registry import MODELS
    from zoo.training.config.resolving import other_tasks

    print("Models")
    for name in MODELS.paths:
        cls = MODELS.find(name, ZooModule)
        tasks = ", ".join([cls.task, *other_tasks(cls)])
        print(f"  {name:<18} task {tasks}; presets {', '.join(preset_files(cls))}")
    print("Data")
    for reader in open_readers("+".join(READERS.paths)):
        print(f"  {reader.name:<18} task {reader.task}; splits {', '.join(reader.splits)}")
    print("Metrics", *(f"  {name}" for name in METRICS.paths), sep="\n")


def _list_settings(model: str) -> None:
    """Each stage's model, data and Trainer settings, under the flags that change them."""
    from lightning import Trainer

    from zoo.data.datamodule import ZooDataModule
    from zoo.models.base import ZooModule
    from zoo.models.presets import preset_files
    from zoo.models.registry import MODELS
    from zoo.settings import described
    from zoo.training.config.request import Request

    model_class = MODELS.find(model, ZooModule)
    if model_class.citation:
        print(textwrap.fill(f"Paper: {model_class.citation}", WIDTH))
    presets = sorted(preset_files(model_class), reverse=True)
    configs = {preset: Request(model, preset=preset).resolve() for preset in presets}
    for name in dict.fromkeys(name for config in configs.values() for name in config.stages):
        stages = {preset: config.stages[name] for preset, config in configs.items() if name in config.stages}
        skipping = [preset for preset, stage in stages.items() if stage.skip]
        print(f"Stage {name}: --stages.{name}.SETTING" + (f", skipped in {', '.join(skipping)}" if skipping else ""))
        first = next(iter(stages.values()))
        for section, cls in (("model", first.module_class), ("data", ZooDataModule), ("trainer", Trainer)):
            given = {preset: getattr(stage, section) for preset, stage in stages.items()}
            about = described(cls)
            for key in dict.fromkeys(key for values in given.values() for key in values):
                default, line = about[key]
                shown = _values({preset: values.get(key, default) for preset, values in given.items()})
                print(f"  {section}.{key}: {shown}")
                print(textwrap.fill(line, WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 6))


def _values(by_preset: dict[str, Any]) -> str:
    shown = {preset: value if isinstance(value, str) else json.dumps(value) for preset, value in by_preset.items()}
    if len(set(shown.values())) == 1:
        return next(iter(shown.values()))
    return "; ".join(f"{preset} {value}" for preset, value in shown.items())
