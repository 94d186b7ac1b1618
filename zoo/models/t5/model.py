"""T5 on each task. Given data of another task than `sql`, `zoo train t5` takes that task's class."""

from collections.abc import Sequence

from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.data.sql.examples import SQLPrediction
from zoo.models.components.seq2seq.caption import TextCaptions, TextCaptionSettings
from zoo.models.components.seq2seq.model import Seq2Seq
from zoo.models.components.seq2seq.numeric import page_pairs, write_programs
from zoo.models.components.seq2seq.sql import turn_pairs, write_queries
from zoo.models.tasks.numeric import NumericModel
from zoo.models.tasks.sql import SQLModel
from zoo.serving.chat import Context


class T5Programs(Seq2Seq, NumericModel):
    """The common baseline, for numeric questions."""

    pairs = staticmethod(page_pairs)

    def propose(self, examples: Sequence[PageQuestion]) -> list[NumericPrediction]:
        """The likeliest text that runs as a program, or that quotes the page."""
        return write_programs(self.write, examples)


class T5Captions(Seq2Seq, TextCaptions):
    """The common baseline, for captions."""

    settings: TextCaptionSettings


class T5(Seq2Seq, SQLModel):
    """The common baseline: one network with text in and text out (Raffel et al., 2020)."""

    citation = (
        "Raffel, Shazeer, Roberts, Lee, Narang, Matena, Zhou, Li and Liu (2020). Exploring the Limits of Transfer "
        "Learning with a Unified Text-to-Text Transformer. Journal of Machine Learning Research 21(140)."
    )
    other_modules = {"numeric": T5Programs, "caption": T5Captions}
    pairs = staticmethod(turn_pairs)

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """The beam's texts, read as SQL."""
        return write_queries(self.write, contexts)
