"""Whether a pretrained start helps under the checks: T5's `small` on the labels that TransChartText's `best` learns.

Run `python -m experiments.transcharttext.pretrained FOLDER` in the checkout. It trains a run there, scores it on a
sample of Chart2Text's dev split, and prints one JSON object.
"""

import sys
from dataclasses import replace
from random import Random

import zoo
from experiments.transcharttext.search import report
from zoo.data import read_examples
from zoo.models.components.records.features import supported_label
from zoo.training.hardware import tune_process

STEPS, BATCH = 200, 8

if __name__ == "__main__":
    tune_process()
    sample = Random(0).sample(read_examples("chart2text", "train"), STEPS * BATCH)
    charts = [replace(chart, caption=supported_label(chart)) for chart in sample]
    settings = {"trainer.max_steps": STEPS, "data.batch_size": BATCH, "model.beam": 2}
    zoo.train("t5", data={"train": charts}, out=sys.argv[1], resume=True, settings=settings)
    report("experiments.transcharttext.pretrained", [{"checked": True, "stop_penalty": 2.0, "length_penalty": 2.0}])
