"""Scoring captions against references and tables. The pure functions give BLEU out of 100, and the rest out of 1."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from decimal import Decimal
from statistics import fmean

from rapidfuzz.distance import OSA, LCSseq
from sacrebleu.metrics import BLEU

from zoo.captions.citing import longest_matches
from zoo.data.caption.examples import Chart
from zoo.data.caption.submissions import Prediction, caption_line
from zoo.errors import DataError
from zoo.metrics.base import Scores, TakesStrings, Verdict, ZooMetric, percent

STOP_WORDS = frozenset("a an and as at be but can in is it of on or the to . , : ; - ( )".split())  # noqa: SIM905
"""Those of Chart2Text's authors."""

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_WORD = re.compile("[a-z0-9]+")

Tokens = tuple[str | Decimal, ...]


def bleu(captions: Sequence[str], references: Sequence[str]) -> float | None:
    """Corpus BLEU-4 as multi-bleu.perl has it: split on white space, case kept, no smoothing. None of no captions."""
    return _corpus_bleu(captions, references, "none", "none")


def bleu_13a(captions: Sequence[str], references: Sequence[str]) -> float | None:
    """Corpus BLEU-4 with sacrebleu's defaults. None of no captions."""
    return _corpus_bleu(captions, references, "13a", "exp")


def rouge_l(caption: str, reference: str) -> float:
    """The F1 of the longest common subsequence of lower-cased runs of `a-z0-9`, unstemmed. It is 0 without any."""
    words, gold = _WORD.findall(caption.lower()), _WORD.findall(reference.lower())
    return 2 * LCSseq.similarity(words, gold) / (len(words) + len(gold)) if words and gold else 0.0


def content_selection(caption: str, reference: str, marks: Sequence[bool]) -> float | None:
    """The authors' CS: the share of the reference's distinct marked tokens that the caption has. None without any."""
    # The authors made the marks for a text with some tokens deleted, yet pair them with the reference by position.
    marked = {token for token, mark in zip(reference.lower().split(), marks, strict=False) if mark} - STOP_WORDS
    return len(marked.intersection(caption.lower().split())) / len(marked) if marked else None


def cell_order(mentioned: Sequence[str], gold: Sequence[str]) -> float | None:
    """1 - edit distance / the longer length, where a swap of neighbours is one edit. None if `gold` is empty."""
    return OSA.normalized_similarity(mentioned, gold) if gold else None


class Cells:
    """The cells below a table's header, to be looked for in text. Cells that read the same are one."""

    def __init__(self, rows: Iterable[Iterable[str]]) -> None:
        self.spellings: dict[Tokens, str] = {}
        for row in rows:
            for cell in row:
                if not STOP_WORDS.issuperset(tokens := _cell_tokens(cell)):
                    self.spellings.setdefault(tokens, cell)

    def mentioned(self, text: str) -> list[str]:
        """Cells as the table spells them, in order of first mention. Where several start at a word, the longest."""
        return list(dict.fromkeys(cell for _, cell in longest_matches(_cell_tokens(text), self.spellings) if cell))


def _cell_tokens(text: str) -> Tokens:
    words = re.sub("[_*%]", " ", text.lower()).split()
    return tuple(Decimal(bare) if _NUMBER.fullmatch(bare := word.replace(",", "")) else word for word in words)


def _corpus_bleu(captions: Sequence[str], references: Sequence[str], tokenize: str, smoothing: str) -> float | None:
    if not captions:
        return None
    # The benchmarks' references are tokenised, which sacrebleu warns of unless forced.
    scorer = BLEU(tokenize=tokenize, smooth_method=smoothing, force=True)
    # It averages logarithms, so a perfect score comes out a rounding error off 100.
    return round(scorer.corpus_score(captions, [references]).score, 10)


_NEIGHBOURS = {True: "near", False: "far"}


class CaptionMetric(ZooMetric):
    """A comparison of captions with their references, also by whether a training chart is near."""

    @abstractmethod
    def compare(self, caption: str, gold: str, chart: Chart) -> Verdict:
        """What this metric adds to the verdict on a chart."""

    @abstractmethod
    def scores(self, charts: Sequence[Verdict]) -> Scores:
        """The scores of some charts, from their verdicts."""

    def judge(self, prediction: Prediction, example: Chart) -> list[Verdict]:
        """The cells that a model cites are not looked at, so that its submission file gets the same scores."""
        if example.caption is None:
            raise DataError(f"To be scored, {example.id} needs a gold caption.")
        caption, gold = caption_line(prediction), caption_line(example.caption)
        neighbour = None if example.familiar is None else _NEIGHBOURS[example.familiar]
        verdict = {"title": example.title, "gold": gold, "predicted": caption, "neighbour": neighbour}
        return [verdict | self.compare(caption, gold, example)]

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """Data that does not say which charts are near has no breakdown."""
        charts = [chart for (chart,) in verdicts]
        groups = {key: [chart for chart in charts if chart["neighbour"] == key] for key in _NEIGHBOURS.values()}
        breakdown = {key: {"charts": len(some)} | self.scores(some) for key, some in groups.items() if some}
        return self.scores(charts) | ({"by_neighbour": breakdown} if breakdown else {})


class CaptionOverlap(TakesStrings, CaptionMetric):
    """BLEU and ROUGE-L."""

    def example_of(self, key: str, reference: str) -> Chart:
        """Neither score looks at the table."""
        return Chart(key, "", (), (), reference)

    def compare(self, caption: str, gold: str, chart: Chart) -> Verdict:
        """BLEU belongs to a corpus, so a chart has only its ROUGE-L."""
        return {"rouge_l": rouge_l(caption, gold)}

    def scores(self, charts: Sequence[Verdict]) -> Scores:
        """`bleu` is first, which makes it the headline."""
        captions, references = [chart["predicted"] for chart in charts], [chart["gold"] for chart in charts]
        return {
            "bleu": bleu(captions, references),
            "bleu_13a": bleu_13a(captions, references),
            "rouge_l": _mean(charts, "rouge_l"),
            "charts": len(charts),
        }


class CellMentions(CaptionMetric):
    """Whether a caption mentions the cells that its reference does, and the content selection of Chart2Text."""

    def compare(self, caption: str, gold: str, chart: Chart) -> Verdict:
        """The cells that each side mentions."""
        cells = Cells(chart.rows)
        wanted, mentioned = cells.mentioned(gold), cells.mentioned(caption)
        return {
            "gold_cells": wanted,
            "predicted_cells": mentioned,
            "cell_order": cell_order(mentioned, wanted),
            "cs_authors": content_selection(caption, gold, chart.content or ()),
        }

    def scores(self, charts: Sequence[Verdict]) -> Scores:
        """Precision and recall are pooled over all mentions, and the others averaged over charts."""
        pairs = [(chart["predicted_cells"], chart["gold_cells"]) for chart in charts]
        return {
            "cell_precision": percent([cell in wanted for mentioned, wanted in pairs for cell in mentioned]),
            "cell_recall": percent([cell in mentioned for mentioned, wanted in pairs for cell in wanted]),
            "cell_order": _mean(charts, "cell_order"),
            "cs_authors": _mean(charts, "cs_authors"),
        }


def _mean(charts: Sequence[Verdict], key: str) -> float | None:
    shares = [chart[key] for chart in charts if chart[key] is not None]
    return 100 * fmean(shares) if shares else None
