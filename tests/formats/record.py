"""Records a very small run of each model in the present format: `python -m tests.formats.record`.

It adds what is missing and replaces nothing, since a released format's runs must go on opening as they are.
"""

import os
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

import zoo
from zoo.artifacts.export import FORMAT_VERSION
from zoo.models.base import ZooModule

ENCODER = {
    "model.encoder_config": {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
}
T5 = {"model.encoder_config": {"d_model": 12, "d_kv": 6, "d_ff": 12, "num_heads": 2, "num_layers": 1}}
CHART = {"model.width": 8}
RUNS = {
    "star": ("star", ENCODER | {"model.width": 8, "model.heads": 2}),
    "sqar": ("sqar", ENCODER | {"model.syntax_size": 8, "model.decoder_size": 8, "stages.paraphrase.skip": False}),
    "mgcc": ("mgcc", ENCODER),
    "finqanet": ("finqanet", ENCODER),
    **{name: (name, CHART) for name in ("transcharttext", "ws2017", "chen2019", "ncp2019", "hdtag", "datatrans")},
    "t5": ("t5", T5),
    "t5-numeric": ("t5", T5 | {"data": "page-sample"}),
    "t5-caption": ("t5", T5 | {"data": "chart-sample"}),
    "unfinished": ("datatrans", CHART),
    "unfinished-t5": ("t5", T5 | {"data": "chart-sample", "checkpoint_every": 20}),
}
BRIEFLY = {"trainer.max_steps": 30, "data.size": 24, "data.batch_size": 6, "model.beam": 1, "model.lr": 0.02}


def record(name, archive):
    model, settings = RUNS[name]
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch, "run")
        if name.startswith("unfinished"):
            with mock.patch.object(ZooModule, "export", side_effect=KeyboardInterrupt), suppress(KeyboardInterrupt):
                zoo.train(model, preset="tiny", out=run, settings=BRIEFLY | settings)
            for last in sorted(run.glob("checkpoints/*/*.ckpt"))[1:]:  # So that there are steps left to take.
                last.unlink()
        else:
            zoo.train(model, preset="tiny", out=run, settings=BRIEFLY | settings)
        with tarfile.open(archive, "w:xz") as file:
            file.add(run, ".", filter=lambda member: None if "wandb" in member.name else member)


if __name__ == "__main__":
    os.environ["WANDB_MODE"] = "disabled"
    (folder := Path(__file__).with_name(f"version-{FORMAT_VERSION}")).mkdir(exist_ok=True)
    for name in RUNS:
        if not (archive := folder / f"{name}.tar.xz").exists():
            record(name, archive)
