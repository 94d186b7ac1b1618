"""Training batches: the input, the grounder's gold steps, and what the retriever contrasts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zoo.models.layers.tensors import pad
from zoo.models.sql.sqar.grounder import Pointings, pointings
from zoo.models.sql.sqar.inputs import Inputs, Layout
from zoo.models.sql.sqar.labels import Labelled, gold_path
from zoo.models.sql.sqar.losses import IGNORED
from zoo.models.sql.sqar.reading import Reading
from zoo.models.sql.sqar.tally import NO_OPERATOR


@dataclass
class Drawn:
    """For each of B questions, a positive and then the negatives."""

    inputs: Inputs  # B * (1 + negatives)
    present: Tensor  # [B, 1 + negatives]


@dataclass
class Batch:
    """B training questions."""

    inputs: Inputs
    pattern: Tensor  # [B]
    steps: Pointings
    right: Tensor  # [S, N]
    tags: Tensor  # [B, N]
    selected: Tensor  # [B]: a node
    drawn: Drawn | None


class Pool:
    """The stored examples, from which positives and negatives are drawn."""

    def __init__(self, stored: Sequence[dict[str, Any]]) -> None:
        self.stored = stored
        self.patterns = np.array([each["pattern"] for each in stored])
        self.members: dict[int, list[dict[str, Any]]] = defaultdict(list)
        for each in stored:
            self.members[each["pattern"]].append(each)

    def draw(self, gold: Labelled, negatives: int, rng: np.random.Generator) -> list[dict[str, Any] | None]:
        """Another example of the same pattern, then examples of other patterns. None stands where there is none."""
        alike = [each for each in self.members[gold.pattern] if each["key"] != gold.key]
        unlike = np.flatnonzero(self.patterns != gold.pattern)
        drawn = [alike[rng.integers(len(alike))] if alike else None]
        return drawn + [self.stored[rng.choice(unlike)] if len(unlike) else None for _ in range(negatives)]


def drawn_batch(layout: Layout, own: Sequence[Reading], others: Sequence[Sequence[Reading | None]]) -> Drawn:
    """A question's own reading fills the places that are masked out."""
    readings = [other or reading for reading, some in zip(own, others, strict=True) for other in some]
    return Drawn(layout.batch(readings), torch.tensor([[other is not None for other in some] for some in others]))


def reordered(gold: Labelled, rng: np.random.Generator) -> Labelled:
    """The conditions of each operator in a random order."""
    shuffled = [gold.conditions[place] for place in rng.permutation(len(gold.conditions))]
    return replace(gold, conditions=sorted(shuffled, key=lambda condition: condition[0]))


def training_batch(layout: Layout, golds: Sequence[Labelled], values_first: bool, drawn: Drawn | None) -> Batch:
    """Lay labelled questions out as tensors."""
    paths, right = zip(*(gold_path(gold, values_first) for gold in golds), strict=True)
    steps = pointings(paths, range(len(golds)))
    is_right = torch.zeros_like(steps.allowed)
    for step, nodes in enumerate(nodes for each in right for nodes in each):
        is_right[step, nodes] = True
    return Batch(
        inputs=layout.batch([gold.reading for gold in golds]),
        pattern=torch.tensor([gold.pattern for gold in golds]),
        steps=steps,
        right=is_right,
        tags=pad([_tags(gold) for gold in golds], IGNORED),
        selected=torch.tensor([len(gold.reading.question) + gold.column for gold in golds]),
        drawn=drawn,
    )


def _tags(gold: Labelled) -> np.ndarray:
    words = len(gold.reading.question)
    tags = np.full(words + len(gold.reading.headers), NO_OPERATOR)
    for operator, first, _, column in gold.conditions:
        tags[[first, words + column]] = operator
    return tags
