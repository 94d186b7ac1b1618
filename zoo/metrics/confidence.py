"""How well confidence tells right answers from wrong ones."""

from collections.abc import Sequence
from statistics import fmean

from zoo.metrics.base import Scores, Verdict, percent

COVERAGES = (10, 25, 50, 75, 100)
BINS = 10

_RIGHT = ("test_suite_accuracy", "execution", "question_match", "logical_form", "exact_match")


def is_right(verdict: Verdict) -> bool | None:
    """Whether the result was right, or where there are no rows to tell, the query. None if nothing says."""
    if verdict.get("unanswerable"):
        return False
    return next((verdict[key] for key in _RIGHT if verdict.get(key) is not None), None)


def reliability(confidences: Sequence[float], right: Sequence[bool], doubtful: float) -> Scores:
    """Accuracy among the most confident answers, by their share of all, and on both sides of `doubtful`.

    The calibration error is the mean gap between confidence and accuracy, over ten equal ranges of confidence.
    """
    ranked = sorted(zip(confidences, right, strict=True), key=lambda pair: -pair[0])
    bins = [[pair for pair in ranked if min(int(pair[0] * BINS), BINS - 1) == place] for place in range(BINS)]
    sure = sum(confidence >= doubtful for confidence in confidences)
    outcomes = [outcome for _, outcome in ranked]
    return {
        "answers": len(ranked),
        "mean_confidence": 100 * fmean(confidences),
        "calibration_error": 100 * sum(abs(sum(c - outcome for c, outcome in some)) for some in bins) / len(ranked),
        "doubtful": 100 * (1 - sure / len(ranked)),
        "accuracy_if_doubtful": percent(outcomes[sure:]),
        "accuracy_if_not": percent(outcomes[:sure]),
        "accuracy_by_coverage": {str(share): percent(outcomes[: share * len(ranked) // 100]) for share in COVERAGES},
    }
