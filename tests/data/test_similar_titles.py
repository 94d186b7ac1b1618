import math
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
