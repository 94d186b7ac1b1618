import math
from collections import Counter

import pytest

from zoo.data import Conversation, Turn, ZooDataModule, read_examples
from zoo.data.sql.subsets import draw_subset
from zoo.errors import ConfigError
from zoo.sql.memory import TableDatabase
from zoo.sql.patterns import form_of

TABLE = TableDatabase("t", "t", ["a"], ["number"], None)
COUNTS = {"a": 400, "MAX(a)": 100, "MIN(a)": 30, "SUM(a)": 29, "a, a": 50}
QUERIES = {select: Turn("", f"SELECT {select} FROM t").gold(TABLE.schema) for select in COUNTS}
EXAMPLES = [
    Conversation(f"{select}-{n}", TABLE, (Turn(select, "", QUERIES[select]),))
    for select, count in COUNTS.items()
    for n in range(count)
]


def patterns(examples):
    return Counter(form_of(each.turns[0].query, each.database.schema).pattern for each in examples)


@pytest.mark.parametrize(
    ("subset", "size", "shares"),
    [
        ("uniform", 30, [10, 10, 10]),
        ("uniform", 131, [51, 50, 30]),
        ("hybrid", 90, [50, 20, 20]),
        ("hybrid", 2, [1, 1]),
    ],
)
def test_frequent_patterns_share_the_subset(subset, size, shares):
    drawn = Counter(each.turns[0].utterance for each in draw_subset(EXAMPLES, subset, size, 0))
    assert drawn == dict(zip(COUNTS, shares, strict=False))


@pytest.mark.parametrize("subset", ["random", "uniform", "hybrid"])
def test_the_seed_decides_the_draw(subset):
    first, again, other = ([each.id for each in draw_subset(EXAMPLES, subset, 40, seed)] for seed in (0, 0, 1))
    assert first == again != other
    assert len(set(first)) == 40


def test_a_subset_that_cannot_be_drawn_is_refused():
    assert draw_subset(EXAMPLES, "random", 10_000, 0) == EXAMPLES
    with pytest.raises(ConfigError, match="530 of those"):
        draw_subset(EXAMPLES, "uniform", 531, 0)
    for settings in ({"subset": "hybrid"}, {"subset": "even", "size": 5}, {"size": 0}):
        with pytest.raises(ConfigError):
            ZooDataModule("sample", **settings)


@pytest.mark.slow
def test_the_recipes_on_wikisql(benchmarks):
    train = read_examples("wikisql", "train")
    frequent = {pattern: count for pattern, count in patterns(train).items() if count >= 30}
    assert len(frequent) == 85
    assert patterns(draw_subset(train, "uniform", 850, 0)) == dict.fromkeys(frequent, 10)
    assert patterns(draw_subset(train, "hybrid", 897, 0)) == {
        p: max(7, math.ceil(n / 128)) for p, n in frequent.items()
    }
