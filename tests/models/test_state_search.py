import math
import random

import pytest

from zoo.models.components.search.states import StateSearch

END, OPTIONS, LONGEST = 0, 3, 4


def log_probabilities(path):
    """A toy model of paths. A path begins with its input's name, and ends at END or after LONGEST options."""
    rng = random.Random(repr(tuple(path)))
    weights = [rng.random() ** 2 for _ in range(OPTIONS)]
    return [math.log(weight / sum(weights)) for weight in weights]


def done(path):
    return path[-1] == END or len(path) > LONGEST


def take(path, option):
    return (*path, option)


def step(beams, model=log_probabilities):
    return [[(h.score + s, option) for option, s in enumerate(model(h.state))] for beam in beams for h in beam]


def brute_force(path, score=0.0):
    if done(path):
        return [(score, path)]
    paths = (brute_force(take(path, option), score + s) for option, s in enumerate(log_probabilities(path)))
    return sorted((found for branch in paths for found in branch), reverse=True)


def search(width, margin=math.inf, names="abcdef", step=step):
    found = StateSearch(width, margin, take, done)([(name,) for name in names], step)
    return [[(h.score, h.state) for h in beam] for beam in found]


def test_a_wide_beam_ranks_every_path():
    assert search(100) == [brute_force((name,)) for name in "abcdef"]


@pytest.mark.parametrize("width", [1, 2, 3, 5])
def test_a_narrow_beam_is_the_textbook_search(width):
    for name, found in zip("abcdef", search(width), strict=True):
        beam, finished = [(0.0, (name,))], []
        while beam:
            grown = [(score + s, take(p, o)) for score, p in beam for o, s in enumerate(log_probabilities(p))]
            kept = sorted(grown, reverse=True)[:width]
            finished += [(score, path) for score, path in kept if done(path)]
            beam = [(score, path) for score, path in kept if not done(path)]
        assert found == sorted(finished, reverse=True)[:width]


@pytest.mark.parametrize(("margin", "lengths"), [(2.0, [2]), (2.5, [2, 3]), (4.5, [2, 3, 4])])
def test_the_margin_counts_from_the_best_finished_hypothesis_too(margin, lengths):
    (found,) = search(9, margin, "a", lambda beams: step(beams, lambda path: [-1.0, -2.0]))
    assert [len(path) for _, path in found] == lengths


def test_ties_go_to_the_earlier_parent_and_option():
    def level(beams):
        return [[(h.score - 1, 2), (h.score - 1, 1)] for h in beams[0]]

    (found,) = search(3, names="a", step=level)
    assert [path[1:] for _, path in found] == [(2, 2, 2, 2), (2, 2, 2, 1), (2, 2, 1, 2)]


def test_mutable_states_are_forked_only_when_shared():
    forks = []

    def append(path, option):
        path.append(option)
        return path

    def fork(path):
        forks.append(path)
        return list(path)

    for width in (1, 4):
        found = StateSearch(width, math.inf, append, done, fork)([[name] for name in "abcdef"], step)
        assert [[(h.score, tuple(h.state)) for h in beam] for beam in found] == search(width)
        assert bool(forks) == (width > 1)


def test_a_cache_can_follow_parents_while_finished_inputs_leave():
    cache, inputs = {}, []

    def cached(beams):
        for name, beam in zip("abcdef", beams, strict=True):
            cache[name] = [(name,) if h.option is None else (*cache[name][h.parent], h.option) for h in beam]
            assert cache[name] == [h.state for h in beam]
        inputs.append(sum(map(bool, beams)))
        return step(beams)

    assert search(2, step=cached) == search(2)
    assert inputs[0] > inputs[-1] > 0


def test_dead_ends_give_nothing_and_nan_gives_something():
    assert search(2, names="") == []
    assert search(2, names="a", step=lambda beams: [[]]) == [[]]
    assert search(1, 8.0, "a", lambda beams: [[(math.nan, END)]])[0][0][1] == ("a", END)
