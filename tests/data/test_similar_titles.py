import math
import random
from collections import Counter

import pytest

from zoo.data.caption.titles import TitleIndex, chart_terms


def test_terms_are_the_words_and_pairs_of_title_and_headers():
    assert chart_terms("Öl-use 2031", ["Q4", ""]) == ["öl", "use", "q", "öl use", "use q"]


def test_cosines_are_those_of_a_plain_loop():
    documents = [["mill", "mill", "loom"], [], ["loom", "wool"], ["kiln"], ["wool", "loom", "wool", "wool"]]

    def vector(terms):
        holders = {term: sum(term in document for document in documents) for term in terms}
        counts = {term: count for term, count in Counter(terms).items() if holders[term]}
        weights = {term: (1 + math.log(n)) * (1 + math.log(6 / (1 + holders[term]))) for term, n in counts.items()}
        return {term: weight / math.hypot(*weights.values()) for term, weight in weights.items()}

    query = ["wool", "mill", "wool", "unseen"]
    expected = [sum(w * vector(each).get(term, 0) for term, w in vector(query).items()) for each in documents]
    assert TitleIndex(iter(documents)).cosines(query) == pytest.approx(expected)


@pytest.mark.parametrize("documents", [[], [[]], [["loom"], ["wool"]]])
@pytest.mark.parametrize("terms", [[], ["kiln"]])
def test_nothing_in_common_gives_zeros(documents, terms):
    assert TitleIndex(documents).cosines(terms).tolist() == [0] * len(documents)


@pytest.mark.parametrize("below", [math.inf, 0.35])
@pytest.mark.parametrize("count", [0, 5, 300])
def test_the_nearest_come_as_a_whole_stable_sort_gives_them(count, below):
    rng = random.Random(count)
    index = TitleIndex([rng.choices("abcdefghijkl", k=rng.randrange(4)) for _ in range(count)])
    for terms in (["a"], ["b", "c", "d"], []):
        ranked = sorted(enumerate(index.cosines(terms).tolist()), key=lambda pair: -pair[1])
        assert list(index.nearest(terms, below)) == [pair for pair in ranked if pair[1] < below]
