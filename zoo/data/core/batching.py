"""Length-bucketed batches and their loaders. Batch number n is a function of the seed and n, and of nothing else."""

import math
import random
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from lightning_utilities import apply_to_collection
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, DistributedSampler

from zoo.data.core.feature_store import FeatureStore
from zoo.data.core.featurizer import Featurizer
from zoo.data.core.reader import Reader

BATCHES_PER_POOL = 50


def plan_epoch(buckets: np.ndarray, batch_size: int, seed: int, epoch: int) -> list[np.ndarray]:
    """One epoch's batches: shuffle, sort within pools so that a batch's members are alike, and shuffle the batches."""
    rng = np.random.default_rng([seed, epoch])
    order = rng.permutation(len(buckets))
    batches = []
    for start in range(0, len(order), batch_size * BATCHES_PER_POOL):
        pool = order[start : start + batch_size * BATCHES_PER_POOL]
        pool = pool[np.argsort(buckets[pool], kind="stable")]
        batches += [pool[first : first + batch_size] for first in range(0, len(pool), batch_size)]
    return [batches[index] for index in rng.permutation(len(batches))]


class Batches(Dataset[Any]):
    """Collated training batches by number. The numbers run on through the epochs."""

    def __init__(self, store: FeatureStore, featurizer: Featurizer, batch_size: int, seed: int) -> None:
        self.store = store
        self.featurizer = featurizer
        self.batch_size = batch_size
        self.seed = seed
        self.per_epoch = math.ceil(len(store) / batch_size)
        self._epoch, self._plan = -1, list[np.ndarray]()

    def __getitem__(self, number: int) -> Any:
        return self.featurizer.collate(self.store.take(self.members(number)), self.rng(number))

    def members(self, number: int) -> list[int]:
        """The places of a batch's features in the store."""
        epoch, position = divmod(number, self.per_epoch)
        if epoch != self._epoch:
            self._epoch, self._plan = epoch, plan_epoch(self.store.buckets, self.batch_size, self.seed, epoch)
        return self._plan[position].tolist()

    def rng(self, number: int) -> np.random.Generator:
        """The source of all that is random in a batch."""
        epoch, position = divmod(number, self.per_epoch)
        return np.random.default_rng([self.seed, epoch, position + 1])


class BatchNumbers(DistributedSampler[int]):
    """Deals batch numbers out to the processes, equally many to each. Lightning leaves such a sampler as it is.

    `start` gives the number of batches that each process has had. It is asked at the first batch, which is after
    a checkpoint is restored. Without a `length` the numbers never end.
    """

    def __init__(self, start: Callable[[], int], length: int | None, rank: int, world_size: int) -> None:
        self.start = start
        self.length = length
        self.rank = rank
        self.num_replicas = world_size

    def __iter__(self) -> Iterator[int]:
        first = self.start()
        positions = count(first) if self.length is None else range(first, first + self.length)
        for position in positions:
            yield position * self.num_replicas + self.rank

    def __len__(self) -> int:
        if self.length is None:
            raise TypeError("A stream has no length.")
        return self.length


EVALUATION_BATCH = 64
CUDA_WORKERS = 4
_FORKS = sys.platform == "linux"
"""A worker that is not forked imports the user's script, and so would start its training again."""


class ExampleBatch:
    """Whole examples of one data set, to be predicted. It is no dataclass, so that Lightning does not look inside."""

    def __init__(self, reader: Reader, examples: Sequence[Any]) -> None:
        self.reader = reader
        self.examples = examples


class _NumberedLoader(DataLoader[Any]):
    """Its position follows from the Trainer's counts, so it has no state; having these methods tells Lightning so."""

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass


class _EpochLoader(_NumberedLoader):
    """Starts its workers at the first batch.

    Lightning makes the iterator as soon as the schedule asks for the number of steps, which is before it restores a
    checkpoint. Workers would take their batches' numbers at once, and so those of the first epoch.
    """

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        yield from super().__iter__()


class _ToPin:
    """Torch does not look for tensors in a dataclass. It calls this method, and passes on what that gives."""

    def __init__(self, batch: Any) -> None:
        self.batch = batch

    def pin_memory(self) -> Any:
        return apply_to_collection(self.batch, Tensor, Tensor.pin_memory, allow_frozen=True)


def _ignore_signals(_: int) -> None:
    """A signal to the whole job must leave the workers running until the step is saved."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)


def training_loader(batches: Batches, numbers: BatchNumbers, workers: int | None, cuda: bool) -> DataLoader[Any]:
    """The batches with these numbers. Numbers without an end are the loop's stream."""
    stream = numbers.length is None
    if workers is None:
        workers = CUDA_WORKERS if cuda and _FORKS else 0
    return (_NumberedLoader if stream else _EpochLoader)(
        batches,
        batch_size=None,
        sampler=numbers,
        num_workers=workers,
        multiprocessing_context="fork" if workers and _FORKS else None,
        collate_fn=_ToPin if cuda else None,
        pin_memory=cuda,
        worker_init_fn=_ignore_signals if stream else None,
    )


def example_loader(reader: Reader, split: str, rank: int, processes: int) -> DataLoader[Any]:
    """Each process takes its share of every batch, which may be none. Lightning's sampler would repeat examples."""
    # Files are grouped by database, so only a shuffle makes `limit_val_batches` a fair sample.
    examples: Any = list(reader.read(split))
    random.Random(0).shuffle(examples)
    return DataLoader(
        examples,
        batch_size=EVALUATION_BATCH,
        sampler=DistributedSampler(examples, num_replicas=1, rank=0, shuffle=False),
        collate_fn=lambda some: ExampleBatch(reader, some[rank::processes]),
    )


def prediction_loader(reader: Reader, split: str) -> DataLoader[Any]:
    """The examples in their own order. In prediction, Lightning deals them out to the processes and repeats none."""
    examples: Any = reader.read(split)
    return DataLoader(examples, batch_size=EVALUATION_BATCH, collate_fn=partial(ExampleBatch, reader))
