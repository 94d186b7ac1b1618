"""Writes `docs/claims.md` from the recorded studies. Run `python -m experiments.claims`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zoo.artifacts.export import RESULT
from zoo.training.studies.table import markdown_rows

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "claims.md"
INTRODUCTION = """\
# The papers' claims

Our best scores owe much to our own additions. This page asks whether each paper's own ideas help, on dev, over three
seeds and at equal steps. Our additions are off, except those that a study's method names. The networks are far smaller
than the papers', and a verdict is for that size.

- A claim **holds** if the whole [95% interval](comparing.md#reading-the-table) of our gain is above zero.
- Otherwise it **does not hold** if the interval also rules out the published gain, or any gain where none is published.
- Otherwise it is **undecided**. *Detectable* is about the smallest true gain that four of five such studies would find.

`python -m experiments.claims` writes this page.
"""


@dataclass(frozen=True)
class Claim:
    """That one of a study's cells beats another, in the study's first score."""

    text: str
    cell: str
    against: str
    published: float | None = None


@dataclass(frozen=True)
class Paper:
    """`method` is the link to how the study was made, and to its probes."""

    name: str
    study: str
    score: str
    method: str
    claims: tuple[Claim, ...]
    note: str = ""


PAPERS = (
    Paper(
        "STAR",
        "claims-star",
        "question match",
        "../zoo/models/sql/star/README.md#what-pretraining-adds",
        (
            Claim("SST and UDT beat masked words alone", "star", "mlm"),
            Claim("The same, with a tenth of SParC", "star-tenth", "mlm-tenth"),
            Claim("STAR's pretraining beats none", "star", "none"),
            Claim("The same, with a tenth of SParC", "star-tenth", "none-tenth"),
        ),
        "The paper's own ablation figures were not available. Each encoder is pretrained once, for several times as\n"
        "long as it is fine-tuned. It sees all of SParC's training queries, even where fine-tuning has a tenth.",
    ),
    Paper(
        "SQAR",
        "claims-sqar",
        "logical form",
        "../zoo/models/sql/sqar/README.md#the-papers-claims",
        (
            Claim(
                "Retrieving a pattern beats classifying it, with 881 examples", "retriever-881", "classifier-881", 4.9
            ),
            Claim("The same, with 110", "retriever-110", "classifier-110", 4.9),
            Claim("Paraphrases help, with 881 examples", "paraphrases-881", "retriever-881", 5.9),
            Claim("The same, with 110", "paraphrases-110", "retriever-110", 5.9),
            Claim("A hybrid subset beats a random one", "hybrid-897", "retriever-881"),
            Claim("A uniform subset beats a random one", "uniform-850", "retriever-881"),
        ),
        "SQAR's published gains are the largest over its subsets, and the first is over other systems, not a control.",
    ),
    Paper(
        "MGCC",
        "claims-mgcc",
        "execution",
        "../zoo/models/numeric/mgcc/README.md#what-the-contrast-adds",
        (Claim("Cell contrast beats FinQANet", "mgcc", "finqanet", 1.28),),
        "The published gain is that with BERT-base, on test.",
    ),
    Paper(
        "TransChartText",
        "claims-transcharttext",
        "BLEU",
        "../zoo/models/caption/transcharttext/README.md#what-each-part-adds",
        (
            Claim("Variables add to the plain Transformer", "v2", "v1"),
            Claim("The position layer adds to it", "v3", "v1", 1.12),
            Claim("Diverse beam search adds to its greedy search", "v4", "v1", 1.2),
        ),
    ),
)


def verdict(low: float, high: float, published: float | None) -> str:
    """By the rule that the page states."""
    return "holds" if low > 0 else "does not hold" if high < (published or 0) else "undecided"


def gain(cells: dict[str, Any], claim: Claim) -> tuple[float, float, float, float]:
    """The difference, its interval's ends, and what is detectable. The study may have either cell as the baseline."""
    for sign, ours, theirs in ((1, claim.cell, claim.against), (-1, claim.against, claim.cell)):
        if "interval" in (cell := cells[ours]) and cell.get("baseline", next(iter(cells))) == theirs:
            low, high = sorted(sign * end for end in cell["interval"])
            return sign * cell["difference"], low, high, cell["detectable"]
    raise ValueError(f"The study does not compare {claim.cell} with {claim.against}. Add them to its baselines.")


def _section(paper: Paper) -> str:
    result = json.loads((ROOT / "experiments" / "results" / paper.study / RESULT).read_bytes())
    rows = [
        ["Claim", "Published gain", "Our gain", "95% interval", "Detectable", "Verdict"],
        ["---", *["--:"] * 4, "---"],
    ]
    for claim in paper.claims:
        difference, low, high, detectable = gain(result["cells"], claim)
        ours = f"{difference:+.1f}", f"{low:+.1f} to {high:+.1f}", f"{detectable:.1f}"
        published = "unknown" if claim.published is None else f"{claim.published:+.1f}"
        rows.append([claim.text, published, *ours, verdict(low, high, claim.published)])
    table = markdown_rows(rows)
    study = f"[all cells](results.md#study-{paper.study}-on-{result['data']})"
    text = f"Gains are in {paper.score}. See [the method]({paper.method}) and {study}.\n{paper.note}"
    return f"## {paper.name}\n\n{text.strip()}\n\n{table}"


def claims_page() -> str:
    """A table for each paper."""
    return "\n".join([INTRODUCTION, *map(_section, PAPERS)])


if __name__ == "__main__":
    PAGE.write_text(claims_page(), encoding="utf-8")
