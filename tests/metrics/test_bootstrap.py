import random
from dataclasses import astuple

import pytest

from zoo.errors import ConfigError
from zoo.metrics.bootstrap import paired_interval, tally
from zoo.metrics.caption import chart2text


def judged(outcomes, turns=1):
    return tally([{"id": str(n), "right": right} for n, right in enumerate(outcomes) for _ in range(turns)], "right")


def test_the_interval_is_that_of_the_paired_differences():
    """Of 1,000 examples, 60 are gained and 20 lost: 4 points, with a standard error of sqrt((0.08 - 0.04²) / 1000)."""
    baseline, system = (
        [False] * 60 + [True] * 20 + [True, False] * 460,
        [True] * 60 + [False] * 20 + [True, False] * 460,
    )
    interval = astuple(paired_interval([judged(system)], [judged(baseline)]))
    assert interval == pytest.approx((4 - 1.96 * 0.885, 4 + 1.96 * 0.885, (1.96 + 0.84) * 0.885), abs=0.15)
    assert astuple(paired_interval([judged(system, turns=3)], [judged(baseline, turns=3)])) == pytest.approx(interval)
    assert astuple(paired_interval([judged(system)] * 2, [judged(baseline)] * 2)) == pytest.approx(interval, abs=0.1)
    assert astuple(paired_interval([judged(system)], [judged(system)])) == (0, 0, 0)


def test_the_interval_covers_the_seeds():
    """If the examples all agree, it is a paired t-test's: differences of 1, 2 and 6 have a deviation of sqrt(7)."""
    system, baseline = ([judged([score / 100] * 20) for score in scores] for scores in ((11, 52, 36), (10, 50, 30)))
    found, error = paired_interval(system, baseline), (7 / 3) ** 0.5
    assert (found.low, found.high) == pytest.approx((3 - 4.303 * error, 3 + 4.303 * error), abs=0.2)
    assert found.detectable == pytest.approx((4.303 + 1.061) * error, abs=0.2)


def test_bleu_follows_from_its_counts():
    rng = random.Random(0)
    ours, gold = ([" ".join(rng.choices("abc", k=rng.randrange(size))) for _ in range(30)] for size in (14, 20))
    counted = tally([{"id": str(n), "predicted": ours[n], "gold": gold[n]} for n in range(30)], "bleu")
    assert counted.score(counted.counts.sum(0)) == pytest.approx(chart2text.bleu(ours, gold))


def test_a_score_without_verdicts_is_refused():
    with pytest.raises(ConfigError, match="no interval"):
        tally([{"id": "0", "question_match": True}], "interaction_match")
