"""The benchmark compares like with like. Nothing here is timed."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from experiments.speed import arithmetic, to_score, trainers
from experiments.speed.turns import Clock
from experiments.speed.workload import WARM_UP, Workload
from zoo.artifacts.export import Export
from zoo.training.config.request import Request


def workload(model, **settings):
    return Workload(Request(model, preset="tiny", settings={"data.size": 24, "data.batch_size": 4} | settings), 3)


def test_contestants_run_one_at_a_time_and_in_turn():
    barrier, order = Barrier(3, timeout=60), []

    def compete(place):
        clock = Clock(barrier, place, 4)
        clock.lap()
        for _ in range(4):
            order.append(place)
            clock.lap()
        order.append("done")
        return len(clock.seconds)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(compete, (2, 0, 1))) == [4, 4, 4]
    assert order == [0, 1, 2] * 4 + ["done"] * 3


def test_the_baseline_has_the_same_examples_in_other_batches():
    own = workload("transcharttext")
    ours, theirs = ([own.build(each)[1].members(n) for n in range(WARM_UP, own.rounds)] for each in (False, True))
    assert ours != theirs
    assert sorted(place for batch in ours for place in batch) == sorted(place for batch in theirs for place in batch)


@pytest.mark.parametrize("model", ["sqar", "mgcc"])
def test_only_a_batch_of_several_has_padding(model):
    examples, useful, spent = arithmetic.count(workload(model, **{"data.batch_size": 1}))
    assert (examples, useful) == (3, spent)
    examples, useful, spent = arithmetic.count(workload(model))
    assert examples == 12 and spent / 2 < useful < spent


def test_batches_of_two_lose_their_padding_when_halved():
    shares = arithmetic.padding(workload("transcharttext", **{"data.batch_size": 2}))
    assert shares.pop("half_batches") == 0 < min(shares.values())


@pytest.mark.parametrize("name", ["zoo", "baseline", "peer"])
def test_each_trainer_takes_every_turn(name, tmp_path):
    own = workload("t5")
    contestants = {
        "zoo": lambda clock: trainers.ours(own, tmp_path / "run", clock),
        "baseline": trainers.Plain(own),
        "peer": lambda clock: trainers.peer(own, clock),
    }
    contestants[name](clock := Clock(Barrier(1), 0, own.rounds))
    assert len(clock.seconds) == own.rounds


@pytest.mark.parametrize(
    ("scores", "share", "scored"),
    [
        ([4, 5, 6, 7], 0.5, 3),
        ([5, 4, 5, 5, 5], 0.75, 4),
        ([4, 5], 0.5, 2),
        ([4, 4, 5, 4, 9, 9], None, 4),
    ],
)
def test_a_score_is_reached_once_it_holds(scores, share, scored):
    curve = ({"minutes": minutes, "score": score} for minutes, score in enumerate(scores, 1))
    found = to_score.race(curve, {"minutes": 4, "score": 5})
    assert (found["share_of_the_time"], len(found["curve"])) == (share, scored)


@pytest.mark.parametrize("model", to_score.IDEAS)
def test_each_idea_changes_the_preset(model):
    preset = Request(model).resolve().stages
    assert all(Request(model, settings=own).resolve().stages != preset for own in to_score.IDEAS[model].values())


@pytest.mark.slow
def test_snapshots_are_of_the_last_stage_and_end_with_it():
    request = Request("mgcc", preset="tiny", settings={"trainer.max_steps": 3, "data.size": 24})
    taken = [(each["step"], Export.find(each["export"]).module) for each in to_score.train(request, to_score.ROOT)]
    assert taken == [(1, "mgcc"), (2, "mgcc"), (3, "mgcc")]
