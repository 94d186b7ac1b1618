"""WikiSQL with a dev split that has rows, for tuning what reads cells.

Run `python -m zoo train sqar --data experiments.sqar.held_out.HeldOut --data.size 881` in the checkout.
"""

import zlib

from zoo.data.sql.examples import Conversation
from zoo.data.sql.wikisql import WikiSQL

ONE_IN = 28


class HeldOut(WikiSQL):
    """Dev is the questions over one training table in 28, and train is the others. The test split is never read."""

    name = "wikisql-held-out"
    splits = ("train", "dev")
    reported_split = "dev"

    def examples(self, split: str) -> list[Conversation]:
        """A part of WikiSQL's training split."""
        held = split == "dev"
        return [e for e in super().examples("train") if (zlib.crc32(e.database.name.encode()) % ONE_IN == 0) == held]
