"""Fit a trained model's confidence again, on the dev split of some data, and store that in the model."""

import argparse

from zoo.cli import flags
from zoo.errors import DataError, RunError


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    parser.epilog = None  # It takes no decoding settings.
    flags.add(parser, "--data", "--encoding")


def run(arguments: argparse.Namespace) -> None:
    from zoo.artifacts.hub import cached_repository

    export = flags.find_export(arguments)
    if repository := cached_repository(export.folder):
        raise RunError(
            f"The Hub's cache is never changed. Calibrate a copy: `hf download {repository} --local-dir DIR`."
        )

    from zoo.data.registry import open_readers
    from zoo.training.calibrating import fit_on_dev
    from zoo.training.evaluation import training_data
    from zoo.training.hardware import tune_process

    tune_process()
    model = flags.load_run(arguments)
    if not model.has_confidence:
        raise RunError(f"The model in {arguments.run} gives no confidence. Name one that answers questions.")
    data = arguments.data or training_data(model)
    fitted = fit_on_dev(model, open_readers(data, model, arguments.encoding), ())
    if fitted is model.calibration:
        raise DataError(f"{data} has no labelled dev split that the model answers. Give a folder with a dev.jsonl.")
    export.write_calibration(fitted)
    print(
        f"Calibrated {export.folder} on {fitted.answers:,} answers. "
        f"One with a confidence below {fitted.threshold:.0%} is doubtful."
    )
