"""Every panel's key is one that a run logs."""

import csv
import json
from pathlib import Path

import pytest

from zoo.data.sample.pages import sample_page
from zoo.metrics.evaluation import flatten
from zoo.training.results import scored_parts
from zoo.training.tracking.dashboard import BOARDS, SAMPLE_BOARDS, sections

RESULTS = Path(__file__).parents[2] / "experiments" / "results"
TRAINED = ("sqar", "star", "mgcc", "transcharttext", "t5")
"""The contract suite holds the other models to the loss terms that they declare."""


def keys_of(boards):
    keys = set()
    for panel in (panel for section in sections(boards, TRAINED) for panel in section.panels):
        own = [key for field in ("metrics", "y") for key in getattr(panel, field, ())]
        own += [getattr(panel, field) for field in ("x", "table_name") if hasattr(panel, field)]
        assert own
        keys |= set(own)
    return keys


@pytest.mark.slow
def test_runs_on_the_samples_log_every_key(tiny_runs, tmp_path):
    paraphrasing = tiny_runs(
        "sqar", **{"stages.paraphrase.skip": False, "model.grammar": "wide", "trainer.max_steps": 10}
    )
    looked_up = {"page": str(sample_page("report")), "question": "What were sales in 2023?", "answer": "1,380"}
    (own := tmp_path / "own.jsonl").write_text(json.dumps(looked_up))
    quoting = tiny_runs("mgcc", **{"data.name": str(own), "trainer.max_steps": 10})
    logged = set()
    for run in (paraphrasing, quoting, *map(tiny_runs, TRAINED[1:])):
        (record,) = run.path.glob("wandb/offline-run-*/*.wandb")
        rows = list(csv.DictReader((run.path / "metrics.csv").read_text().splitlines()))
        logged |= {f"{row['stage']}/{name}" for row in rows for name in (row["name"], "step")}
        sent = record.read_bytes()
        logged |= {key for key in keys_of(SAMPLE_BOARDS) if key.startswith("predictions/") and key.encode() in sent}
    assert keys_of(SAMPLE_BOARDS) - logged == set()


def test_the_recorded_runs_have_every_score_on_the_benchmarks():
    logged = set()
    for part in (part for path in RESULTS.glob("*/config.yaml") for part in scored_parts(path.parent)):
        logged |= {*flatten(part.scores, f"scores/{part.data}/{part.split}/"), f"predictions/{part.data}/{part.split}"}
    assert keys_of(BOARDS) - keys_of(SAMPLE_BOARDS) - logged == set()
