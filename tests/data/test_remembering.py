"""What is worked out from the training examples is kept for the next run."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from zoo.data import read_examples
from zoo.data.core.cache import remembered
from zoo.data.sql.synthetic import synthesize_like
from zoo.errors import DataError


@pytest.fixture
def charts(tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_CACHE", str(tmp_path))
    return read_examples("chart-sample", "dev")[:3]


def test_it_is_computed_again_only_for_other_examples_or_another_recipe(charts):
    edited = [*charts[:2], replace(charts[2], caption="Another .")]
    asked = [("a", charts), ("a", charts), ("b", charts), ("a", edited), ("a", charts)]
    assert [remembered(*key, lambda number=number: number) for number, key in enumerate(asked)] == [0, 0, 2, 3, 0]


def test_those_who_need_it_at_once_compute_it_once(charts):
    def compute():
        calls.append(time.sleep(0.05))
        return "made"

    calls = []
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: remembered("a", charts, compute), range(4))) == ["made"] * 4
    assert len(calls) == 1


def test_a_damaged_file_is_named(charts, tmp_path):
    remembered("a", charts, lambda: ["word"] * 99)
    (path,) = tmp_path.glob("fitted/*.xz")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(DataError, match=f"{path.name} in the cache is damaged"):
        remembered("a", charts, list)


def test_synthetic_conversations_follow_their_seed_and_count():
    training = read_examples("sample", "train")[:5]
    first, again, other, more = (synthesize_like(training, *each) for each in ((2, 0), (2, 0), (2, 1), (3, 0)))
    assert first == again != other
    assert len(more) == 3
