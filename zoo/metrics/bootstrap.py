"""Whether two systems differ by more than the choice of examples and seeds would explain: the paired bootstrap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sacrebleu.metrics import BLEU

from zoo.errors import ConfigError
from zoo.metrics.base import Verdict

SAMPLES = 2_000
ERRORS_PER_SAMPLE = 50
COVERAGE = 95
POWER = 80


@dataclass(frozen=True)
class Tally:
    """A score as a function of counts that add up over examples. `counts` is [examples, K]."""

    counts: np.ndarray
    score: Callable[[np.ndarray], float]


def tally(verdicts: Sequence[Verdict], score: str) -> Tally:
    """The turns of a conversation are one example, since each depends on the one before it."""
    examples: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        examples.setdefault(verdict["id"], []).append(verdict)
    if score == "bleu":
        scorer = BLEU(tokenize="none", smooth_method="none", force=True)
        results = (scorer.corpus_score([verdict["predicted"]], [[verdict["gold"]]]) for (verdict,) in examples.values())
        return Tally(np.array([[*bleu.counts, *bleu.totals, bleu.sys_len, bleu.ref_len] for bleu in results]), _bleu)
    judged = [[turn[score] for turn in turns if turn.get(score) is not None] for turns in examples.values()]
    if not any(judged):
        raise ConfigError(f"{score} has no value for each question, so it gets no interval. Put another score first.")
    return Tally(np.array([[sum(turns), len(turns)] for turns in judged]), lambda sums: 100 * sums[0] / max(sums[1], 1))


def _bleu(sums: np.ndarray) -> float:
    *counts, length, reference = sums.tolist()
    return BLEU.compute_bleu(counts[:4], counts[4:], length, reference, smooth_method="none").score


@dataclass(frozen=True)
class Interval:
    """Where a difference lies, with 95% confidence."""

    low: float
    high: float
    detectable: float
    """The smallest true gain for which four of five such comparisons would put `low` above zero."""


def paired_interval(system: Sequence[Tally], baseline: Sequence[Tally]) -> Interval:
    """The percentile interval of the system's mean score less the baseline's. Both list their runs by seed.

    Each sample draws the examples once for all runs. A few seeds are too few to draw from, so each sample also gets an
    error from Student's t, at the standard error of the seeds' differences.
    """
    rng, size = np.random.default_rng(0), len(baseline[0].counts)

    def by_seed(times: np.ndarray) -> np.ndarray:
        ours, theirs = ([run.score(times @ run.counts) for run in runs] for runs in (system, baseline))
        return np.subtract(ours, theirs)

    draws = (np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(SAMPLES))
    differences, found = np.array([by_seed(times).mean() for times in draws]), by_seed(np.ones(size, dtype=int))
    if (seeds := len(found)) > 1:
        errors = rng.standard_t(seeds - 1, (ERRORS_PER_SAMPLE, SAMPLES))
        differences = differences + errors * found.std(ddof=1) / seeds**0.5
    low, high, unlucky = np.percentile(differences, [(100 - COVERAGE) / 2, (100 + COVERAGE) / 2, 100 - POWER])
    return Interval(float(low), float(high), float(2 * found.mean() - low - unlucky))
