import random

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
    interval = paired_interval([judged(system)], [judged(baseline)])
    assert interval == pytest.approx((4 - 1.96 * 0.885, 4 + 1.96 * 0.885), abs=0.15)
    assert paired_interval([judged(system, turns=3)], [judged(baseline, turns=3)]) == pytest.approx(interval)
    assert paired_interval([judged(system), judged(baseline)], [judged(baseline)]) == pytest.approx(
        [x / 2 for x in interval]
    )
    assert paired_interval([judged(system)], [judged(system)]) == (0, 0)


def test_bleu_follows_from_its_counts():
    rng = random.Random(0)
    ours, gold = ([" ".join(rng.choices("abc", k=rng.randrange(size))) for _ in range(30)] for size in (14, 20))
    counted = tally([{"id": str(n), "predicted": ours[n], "gold": gold[n]} for n in range(30)], "bleu")
    assert counted.score(counted.counts.sum(0)) == pytest.approx(chart2text.bleu(ours, gold))


def test_a_score_without_verdicts_is_refused():
    with pytest.raises(ConfigError, match="no interval"):
        tally([{"id": "0", "question_match": True}], "interaction_match")
