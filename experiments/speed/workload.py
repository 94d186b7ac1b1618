"""What all contestants train on: a model's last stage as its preset has it, and the first batches of a run."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from zoo.data import ZooDataModule
from zoo.data.core.batching import Batches
from zoo.data.core.feature_store import FeatureStore
from zoo.models.base import ZooModule
from zoo.training.config.request import Request
from zoo.training.config.resolving import RunConfig

WARM_UP = 2
"""Steps that are not counted."""
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Workload:
    """`steps` are those that are counted."""

    request: Request
    steps: int

    @property
    def rounds(self) -> int:
        """All steps that are taken in turns."""
        return WARM_UP + self.steps

    def config(self) -> RunConfig:
        """The run has one step more, since its last writes a checkpoint."""
        *earlier, _ = self.request.resolve().stages
        short = {"trainer.max_steps": self.rounds + 1, "trainer.val_check_interval": None}
        settings = {**self.request.settings, **short, **{f"stages.{name}.skip": True for name in earlier}}
        return replace(self.request, settings=settings).resolve()

    def build(self, shuffled: bool = False, **changes: Any) -> tuple[ZooModule, Batches]:
        """The module with some settings changed, and the loop's batches or their members shuffled."""
        stage = self.config().last
        module, data = stage.module_class(**stage.model | changes), ZooDataModule(**stage.data)
        module.fit_vocabulary(data.name, examples := data.training_examples(module))
        module.configure_model()
        batches = Batches(FeatureStore(module.featurizer, examples), module.featurizer, data.batch_size, data.seed)
        return module, _Shuffled(batches, self.rounds) if shuffled else batches


class _Shuffled(Batches):
    """The counted steps have the same examples as before, in batches of any lengths."""

    def __init__(self, batches: Batches, rounds: int) -> None:
        vars(self).update(vars(batches))
        plan = [batches.members(number) for number in range(rounds)]
        pool = iter(np.random.default_rng(0).permutation(np.concatenate(plan[WARM_UP:])).tolist())
        self.plan = plan[:WARM_UP] + [[next(pool) for _ in members] for members in plan[WARM_UP:]]

    def members(self, number: int) -> list[int]:
        return self.plan[number]
