"""FinQA's questions whose gold facts are the annotators' own, on which alone a retriever's recall means much.

Run `python -m zoo evaluate RUN --data experiments.mgcc.verbatim.Verbatim --split dev` in the checkout. Our copy of
FinQA comes with a list of the labels that were derived, `$ZOO_REFERENCE/finqa/provenance.jsonl`. The publisher's files
have none, so with those use `--data finqa`.
"""

import json
import os
from pathlib import Path

from zoo.data.numeric.examples import PageQuestion
from zoo.data.numeric.finqa import FinQA


class Verbatim(FinQA):
    """FinQA without the questions whose `gold_inds` were derived from their programs."""

    name = "finqa-verbatim"

    def examples(self, split: str) -> list[PageQuestion]:
        """A part of one of FinQA's splits."""
        lines = (Path(os.environ["ZOO_REFERENCE"]) / "finqa" / "provenance.jsonl").read_bytes().splitlines()
        verbatim = {record["id"] for record in map(json.loads, lines) if record["gold_inds"] == "verbatim"}
        return [example for example in super().examples(split) if example.id in verbatim]
