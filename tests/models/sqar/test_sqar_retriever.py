import math

import numpy as np
import pytest
import torch

from zoo.models.components.nearest_neighbours import NearestNeighbours
from zoo.models.sql.sqar.network import Retriever, vote
from zoo.sql.patterns import PATTERNS, Pattern


def entries(*patterns):
    return [{"pattern": pattern, "question": f"q{place}"} for place, pattern in enumerate(patterns)]


def test_the_commonest_pattern_wins_and_a_tie_goes_to_the_nearest():
    votes = vote(list(enumerate(entries(7, 9, 8, 8, 9))), None)
    assert [(PATTERNS.index(v.pattern), v.share, v.voters) for v in votes] == [
        (9, 0.4, ("q1", "q4")),
        (8, 0.4, ("q2", "q3")),
        (7, 0.2, ("q0",)),
    ]


def test_with_a_temperature_one_near_example_outvotes_far_ones():
    best, _ = vote(list(zip([900.0, 902.0, 902.0], entries(7, 9, 9), strict=True)), 0.5)
    assert (best.pattern, best.share) == (PATTERNS[7], pytest.approx(1 / (1 + 2 * math.exp(-4))))


@pytest.mark.parametrize("count", [5, 80])
def test_faiss_and_torch_find_the_same_neighbours(count):
    vectors, queries = torch.randn(70, 16, generator=torch.Generator().manual_seed(0)).split([50, 20])
    (near, places), (other_near, other_places) = (
        NearestNeighbours(vectors, use_faiss).search(queries, count) for use_faiss in (True, False)
    )
    assert places.shape == (20, min(count, 50))
    assert np.array_equal(places, other_places)
    assert near == pytest.approx(other_near, abs=1e-4)
    assert near[0, 0] == pytest.approx(min(math.dist(queries[0], each) for each in vectors), abs=1e-4)


def test_a_pattern_needs_a_column_for_each_condition():
    three, two, one = (PATTERNS.index(Pattern(0, (0,) * count)) for count in (3, 2, 1))
    retriever = Retriever(1)
    retriever.extend(torch.tensor([[0.0], [1.0], [2.0], [9.0]]))
    votes = retriever.votes(torch.zeros(4, 1), [3, 2, 1, 0], entries(three, three, two, one), 3, None)
    assert [[PATTERNS.index(v.pattern) for v in each] for each in votes] == [[three, two], [two], [one], []]
