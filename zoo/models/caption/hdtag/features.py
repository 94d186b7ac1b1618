"""HDTag's topics. The charts have no topic labels, so their titles are clustered. No caption is read."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from zoo.captions.variables import Piece
from zoo.data.caption.examples import Chart
from zoo.data.caption.titles import chart_terms
from zoo.models.components.records.features import ParsedChart, RecordFeaturizer, subsample
from zoo.models.components.records.lexicon import ExtendedLexicon

TOPICS = 22
"""As many as the industries of TransChartText's charts."""
TERMS = 1_000
ROUNDS = 15


def cluster(titles: Sequence[Sequence[str]]) -> dict[str, list[float]]:
    """Spherical k-means over TF-IDF. It gives each common term's vote for each topic."""
    counts = Counter(term for terms in titles for term in dict.fromkeys(terms))
    common = {term: number for number, (term, _) in enumerate(counts.most_common(TERMS))}
    weights = np.log1p(len(titles) / np.array([counts[term] for term in common], np.float32))
    points = np.zeros((len(titles), len(common)), np.float32)
    for point, terms in zip(points, titles, strict=True):
        point[[common[term] for term in terms if term in common]] = 1
    points = _unit(points * weights)
    centres = points[np.random.default_rng(0).choice(len(points), TOPICS, replace=len(points) < TOPICS)]
    for _ in range(ROUNDS):
        members = np.eye(TOPICS, dtype=np.float32)[(points @ centres.T).argmax(1)]
        centres = np.where(members.any(0)[:, None], _unit(members.T @ points), centres)
    return dict(zip(common, (centres * weights).T.astype(float).round(4).tolist(), strict=True))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


class TopicFeaturizer(RecordFeaturizer):
    """It also gives each chart its topic."""

    def fit(self, examples: Sequence[Chart]) -> None:
        """Cluster the training titles too."""
        super().fit(examples)
        self.fitted["topics"] = cluster([chart_terms(example.title, ()) for example in subsample(examples)])

    def extra(self, chart: ParsedChart, options: ExtendedLexicon, caption: Sequence[Piece] | None) -> list[list[int]]:
        """The topic of the nearest centre."""
        votes = self.fitted["topics"]
        known = [votes[term] for term in dict.fromkeys(chart_terms(chart.view.sheet.title, ())) if term in votes]
        return [[int(np.sum(known, 0).argmax()) if known else 0]]
