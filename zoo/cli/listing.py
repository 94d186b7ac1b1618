"""List the models with their presets, the data sets and the metrics."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> None:
    from zoo.data.names import READERS, open_readers
    from zoo.metrics.evaluation import METRICS
    from zoo.models.base import ZooModule
    from zoo.models.names import MODELS
    from zoo.models.presets import preset_files

    print("Models")
    for name in MODELS.paths:
        cls = MODELS.find(name, ZooModule)
        tasks = ", ".join([cls.task, *dict(cls.other_tasks)])
        print(f"  {name:<18} task {tasks}; presets {', '.join(preset_files(cls))}")
    print("Data")
    for reader in open_readers("+".join(READERS.paths)):
        print(f"  {reader.name:<18} task {reader.task}; splits {', '.join(reader.splits)}")
    print("Metrics", *(f"  {name}" for name in METRICS.paths), sep="\n")
