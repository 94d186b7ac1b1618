"""The retriever: the syntax vectors of the stored questions, and the vote among the nearest."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from zoo.models.sql.sqar.neighbours import Neighbours
from zoo.sql.patterns import PATTERNS, Pattern


@dataclass(frozen=True)
class Vote:
    """A pattern, its share of the vote, and the stored questions that voted for it, the nearest first."""

    pattern: Pattern
    share: float
    voters: tuple[str, ...]


def vote(nearest: Sequence[tuple[float, dict[str, Any]]], temperature: float | None) -> list[Vote]:
    """The patterns of (distance, entry) pairs, nearest first, by their votes. A tie goes to the nearest member.

    Each entry has one vote, or with a temperature exp(-distance / temperature).
    """
    weights: dict[int, float] = defaultdict(float)
    voters: dict[int, list[str]] = defaultdict(list)
    for distance, entry in nearest:
        weights[entry["pattern"]] += math.exp((nearest[0][0] - distance) / temperature) if temperature else 1
        voters[entry["pattern"]].append(entry["question"])
    total = sum(weights.values())
    ranked = sorted(weights, key=lambda pattern: -weights[pattern])
    return [Vote(PATTERNS[pattern], weights[pattern] / total, tuple(voters[pattern])) for pattern in ranked]


class Retriever(nn.Module):
    """Holds a vector for each of the first stored entries. They are saved with the weights, and stay on the CPU."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.set_extra_state(torch.empty(0, size))

    def get_extra_state(self) -> Tensor:
        """The vectors. Unlike a buffer's, their number need not be known before they are loaded."""
        return self.vectors

    def set_extra_state(self, state: Tensor) -> None:
        """Replace the vectors."""
        self.vectors = state.cpu()
        self._neighbours: Neighbours | None = None

    def clear(self) -> None:
        """Forget the vectors, because the weights that made them are changing."""
        self.set_extra_state(self.vectors.new_empty(0, self.vectors.shape[1]))

    def extend(self, vectors: Tensor) -> None:
        """Take the vectors of the next entries."""
        self.set_extra_state(torch.cat([self.vectors, vectors.cpu()]))

    def votes(
        self, syntax: Tensor, columns: list[int], entries: list[dict[str, Any]], count: int, temperature: float | None
    ) -> list[list[Vote]]:
        """For each question, the voted patterns that have no more conditions than its table has columns."""
        neighbours = self._neighbours = self._neighbours or Neighbours(self.vectors)

        def fitting(row: int, distances: Any, places: Any) -> list[Vote]:
            nearest = [(float(d), entries[p]) for d, p in zip(distances, places, strict=True) if p >= 0]
            fit = [each for each in nearest if len(PATTERNS[each[1]["pattern"]].operators) <= columns[row]]
            return vote(fit[:count], temperature)

        queries = syntax.cpu().contiguous()
        return [
            fitting(row, *near) or fitting(row, *(far[0] for far in neighbours.search(queries[[row]], len(entries))))
            for row, near in enumerate(zip(*neighbours.search(queries, count), strict=True))
        ]
