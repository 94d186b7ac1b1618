"""Small training sets: drawn at random, or spread over the patterns of single-table SQL."""

import heapq
import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

from zoo.data.sql.examples import Conversation
from zoo.errors import ConfigError
from zoo.sql.patterns import Pattern, form_of

Subset = Literal["random", "uniform", "hybrid"]

FREQUENT = 30
"""The uniform and hybrid subsets draw only from patterns with at least this many examples."""
HYBRID_FLOOR = 2 / 3
"""The part of its uniform share that every pattern gets in a hybrid subset."""


def draw_subset(examples: Sequence[Any], subset: Subset, size: int, seed: int) -> Sequence[Any]:
    """`size` of the examples: at random; equally many of each frequent pattern; or a hybrid of the two."""
    rng = random.Random(seed)
    if subset == "random":
        return rng.sample(examples, size) if size < len(examples) else examples
    members: dict[Pattern, list[Conversation]] = defaultdict(list)
    for example in examples:
        if isinstance(example, Conversation) and len(example.turns) == 1:
            schema = example.database.schema
            if form := form_of(example.turns[0].gold(schema), schema):
                members[form.pattern].append(example)
    groups = [group for _, group in sorted(members.items()) if len(group) >= FREQUENT]
    if size > (most := sum(map(len, groups))):
        raise ConfigError(
            f"A {subset} subset draws single-table questions whose pattern has {FREQUENT} examples, and the data has "
            f"{most:,} of those. Lower data.size from {size:,}, or choose a random subset."
        )
    shares = _shares([len(group) for group in groups], size, subset == "hybrid")
    return [example for group, share in zip(groups, shares, strict=True) for example in rng.sample(group, share)]


def _shares(counts: list[int], size: int, hybrid: bool) -> list[int]:
    """Deal out places one by one: in turn, or above the floor to the pattern with the most examples per place.

    The second gives max(floor, ceil(count / d)) for the divisor d that makes the size come out.
    """
    floor = max(1, round(HYBRID_FLOOR * size / len(counts))) if hybrid else size
    shares, waiting = [0] * len(counts), [(0, -float(count), place) for place, count in enumerate(counts)]
    heapq.heapify(waiting)
    for _ in range(size):
        *_, place = heapq.heappop(waiting)
        share = shares[place] = shares[place] + 1
        if share < counts[place]:
            heapq.heappush(waiting, (min(share, floor), -counts[place] / share, place))
    return shares
