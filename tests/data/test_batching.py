from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pytest

from zoo.data import Conversation, Turn, read_examples
from zoo.data.core.batching import Batches, BatchNumbers, plan_epoch
from zoo.data.core.feature_store import FeatureStore
from zoo.data.sql.synthetic import synthesize_like
from zoo.errors import DataError


@dataclass
class Part:
    text: str
    numbers: list[list[int]]


@dataclass
class Whole:
    parts: list[Part]
    share: float


class CountingFeaturizer:
    features = Whole

    def __init__(self):
        self.vocabulary, self.version, self.calls = {"words": []}, 1, 0

    def fingerprint(self):
        return str(self.version)

    def encode(self, example):
        self.calls += 1
        return [Whole([Part(turn.utterance, [[], [1, 2]]) for turn in example.turns], 0.5)]

    def left_out(self, example, encoded):
        return int(example.id == "3")

    def bucket(self, features):
        return len(features.parts[0].text)

    def collate(self, features, rng):
        return [each.parts[0].text for each in features], rng.random()


@pytest.fixture
def examples(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_CACHE", str(tmp_path))
    return [Conversation(str(number), shop, (Turn(f"{number:05}"),)) for number in range(10)]


def test_an_epoch_has_each_example_once_among_others_of_like_length():
    lengths = np.random.default_rng(0).integers(20, 200, size=1001)
    plan = plan_epoch(lengths, 16, seed=0, epoch=0)
    assert sorted(np.concatenate(plan)) == list(range(1001))
    assert lengths.sum() / sum(len(batch) * lengths[batch].max() for batch in plan) > 0.95
    assert [len(batch) for batch in plan].count(16) == 62


def test_a_batch_depends_on_seed_and_number_alone(examples):
    def batches(seed, numbers):
        featurizer = CountingFeaturizer()
        source = Batches(FeatureStore(featurizer, examples), featurizer, 4, seed)
        return [source[number] for number in numbers]

    in_order = batches(0, range(9))
    assert batches(0, [7, 2, 7]) == [in_order[7], in_order[2], in_order[7]]
    assert batches(1, range(9)) != in_order
    assert [texts for texts, _ in in_order[:3]] != [texts for texts, _ in in_order[3:6]]
    assert len({noise for _, noise in in_order}) == 9


def test_processes_get_different_batches_and_equally_many():
    assert [list(BatchNumbers(lambda: 3, 3, rank, 2)) for rank in (0, 1)] == [[6, 8, 10], [7, 9, 11]]
    assert list(islice(BatchNumbers(lambda: 5, None, 0, 1), 3)) == [5, 6, 7]


def test_features_come_back_as_they_went_in(examples):
    featurizer = CountingFeaturizer()
    assert FeatureStore(featurizer, examples).take([3, 0]) == featurizer.encode(examples[3]) + featurizer.encode(
        examples[0]
    )


def test_features_are_computed_again_only_when_something_changed(examples):
    featurizer = CountingFeaturizer()

    def computed(some):
        featurizer.calls = 0
        FeatureStore(featurizer, some)
        return featurizer.calls > 0

    assert [computed(examples), computed(examples)] == [True, False]
    assert computed([replace(examples[0], turns=(Turn("00000", "SELECT 1"),)), *examples[1:]])
    featurizer.version = 2
    assert computed(examples)
    featurizer.vocabulary = {"words": ["new"]}
    assert computed(examples)


def test_labels_left_out_are_counted_also_from_the_cache(examples, caplog):
    caplog.set_level("INFO", "zoo")
    for _ in range(2):
        FeatureStore(CountingFeaturizer(), examples)
    assert caplog.text.count("leaves out 1 labels") == 2


def test_those_who_need_the_same_features_at_once_compute_them_once(examples):
    featurizer = CountingFeaturizer()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: len(FeatureStore(featurizer, examples)), range(4))) == [10] * 4
    assert featurizer.calls == 10


@pytest.mark.parametrize("damage", [lambda _: b"not arrow", lambda content: content.replace(b"00007", b"00008")])
def test_a_damaged_cache_is_named(damage, examples, tmp_path):
    FeatureStore(CountingFeaturizer(), examples)
    (path,) = tmp_path.glob("features/*/*.arrow")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DataError, match=path.parent.name):
        FeatureStore(CountingFeaturizer(), examples)


def test_synthetic_conversations_stay_on_the_training_databases():
    training = [example for example in read_examples("sample", "train") if example.database.name in ("shop", "clinic")]
    assert [example.database.name for example in synthesize_like(training, 2, seed=0)] == ["clinic"] * 2 + ["shop"] * 2
