"""Length-bucketed batches. Batch number n is a function of the seed and n, and of nothing else."""

import math
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np
from torch.utils.data import Dataset, DistributedSampler

from zoo.data.cache import FeatureStore
from zoo.data.featurizer import Featurizer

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
