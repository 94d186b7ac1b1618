"""How much of what captions say follows from their charts, by the claim checker."""

from collections.abc import Sequence

from zoo.captions.claims import Checker
from zoo.captions.digest import Digest
from zoo.captions.frames import plain_caption
from zoo.captions.prose import tokenize
from zoo.captions.sheet import Sheet
from zoo.data.caption.examples import Chart
from zoo.metrics.base import Scores, Verdict, percent
from zoo.metrics.caption.chart2text import CaptionMetric


class SupportedClaims(CaptionMetric):
    """A caption is supported if it has a sentence, and each of its sentences is."""

    def compare(self, caption: str, gold: str, chart: Chart) -> Verdict:
        """The plain caption is known by its words, so that a submission file gets the same scores."""
        checker = Checker(sheet := Sheet(chart.title, chart.header, chart.rows))
        ours, theirs = (checker(tokenize(text)) for text in (caption, gold))
        return {
            "supported": bool(ours) and not any(verdict.faults for verdict in ours),
            "faults": ["; ".join(verdict.faults) for verdict in ours],
            "gold_sentences": [not verdict.faults for verdict in theirs],
            "fallback": tokenize(caption) == tokenize(" ".join(plain_caption(Digest(sheet)))),
        }

    def scores(self, charts: Sequence[Verdict]) -> Scores:
        """Of the captions and of their sentences, and the same of the references."""
        return {
            "supported": percent([chart["supported"] for chart in charts]),
            "supported_sentences": percent([not faults for chart in charts for faults in chart["faults"]]),
            "supported_references": percent([all(chart["gold_sentences"]) for chart in charts]),
            "supported_reference_sentences": percent([holds for chart in charts for holds in chart["gold_sentences"]]),
            "fallback": percent([chart["fallback"] for chart in charts]),
        }
