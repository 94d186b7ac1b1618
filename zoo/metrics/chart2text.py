"""Scoring captions against references and tables, as pure functions. BLEU is out of 100, and the rest out of 1."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from rapidfuzz.distance import OSA, LCSseq
from sacrebleu.metrics import BLEU

from zoo.captions.citing import longest_matches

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
    own, gold = _WORD.findall(caption.lower()), _WORD.findall(reference.lower())
    return 2 * LCSseq.similarity(own, gold) / (len(own) + len(gold)) if own and gold else 0.0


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
