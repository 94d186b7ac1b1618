"""Which learning rate suits T5-small: a short training at each, scored on a fixed sample of WikiSQL's dev split.

Run `python -m experiments.t5.rates` in the checkout. It prints one JSON object.
"""

import json
from typing import Any

import lightning

from zoo.data import ZooDataModule
from zoo.models.t5.model import T5
from zoo.training.folder import checkout_commit
from zoo.training.hardware import tune_process

RATES = (3.0e-4, 1.0e-3, 3.0e-3)
STEPS, BATCH, DEV_BATCHES = 60, 8, 4


def measure(rate: float) -> dict[str, Any]:
    """The scores after the last step."""
    lightning.seed_everything(0, verbose=False)
    quiet = dict.fromkeys(("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False)
    checks = {"val_check_interval": STEPS, "limit_val_batches": DEV_BATCHES, "num_sanity_val_steps": 0}
    trainer = lightning.Trainer(devices=1, max_steps=STEPS, gradient_clip_val=1.0, **checks, **quiet)
    trainer.fit(T5.from_preset("small", lr=rate), datamodule=ZooDataModule("wikisql", size=881, batch_size=BATCH))
    return {"lr": rate} | {key: trainer.callback_metrics[f"val/{key}"].item() for key in ("logical_form", "pattern")}


if __name__ == "__main__":
    tune_process()
    record = {"command": "python -m experiments.t5.rates", "commit": checkout_commit(), "data": "wikisql"}
    print(json.dumps(record | {"split": "dev", "steps": STEPS, "rows": list(map(measure, RATES))}, indent=2))
