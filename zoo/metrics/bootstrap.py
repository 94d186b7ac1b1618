"""Whether two systems differ by more than the choice of examples would explain: the paired bootstrap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sacrebleu.metrics import BLEU

from zoo.errors import ConfigError
from zoo.metrics.base import Verdict

SAMPLES = 2_000
COVERAGE = 95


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


def paired_interval(system: Sequence[Tally], baseline: Sequence[Tally]) -> tuple[float, float]:
    """The 95% percentile interval of the system's mean score over its seeds, less the baseline's.

    Each sample draws the examples once for all runs. The seeds are not drawn, so their spread is not in it.
    """
    rng, size, differences = np.random.default_rng(0), len(baseline[0].counts), []
    for _ in range(SAMPLES):
        times = np.bincount(rng.integers(size, size=size), minlength=size)
        ours, theirs = (np.mean([run.score(times @ run.counts) for run in runs]) for runs in (system, baseline))
        differences.append(ours - theirs)
    low, high = np.percentile(differences, [(100 - COVERAGE) / 2, (100 + COVERAGE) / 2])
    return float(low), float(high)
